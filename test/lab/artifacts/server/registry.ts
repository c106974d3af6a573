// The pulling half of the OCI distribution API, as a mirror of every registry.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { MANIFEST_TYPE } from "../oci";
import { sendFile } from "./files";
import { type Handler, reply } from "./http";

export function registry(root: string): Handler {
  const tags: Record<string, string> = JSON.parse(readFileSync(join(root, "tags.json"), "utf8"));

  return async (exchange) => {
    const { response, path, query } = exchange;
    if (path === "") return reply(response, 200);

    const [, repository, kind, reference = ""] = /^(.+)\/(manifests|blobs)\/([^/]+)$/.exec(path) ?? [];
    // containerd tells a mirror which registry it is standing in for.
    const name = `${query.get("ns") ?? "mirror.lab.invalid"}/${repository}:${reference}`;
    const digest = reference.startsWith("sha256:") ? reference : tags[name];
    if (!digest) return reply(response, 404);

    await sendFile(exchange, join(root, "blobs", digest), {
      "Docker-Content-Digest": digest,
      ...(kind === "manifests" && { "Content-Type": MANIFEST_TYPE }),
    });
  };
}
