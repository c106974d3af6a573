// Writes images as the registry serves them: blobs/DIGEST, and tags.json from full names to manifests' digests.
import { createHash } from "node:crypto";
import * as fs from "node:fs";
import { join } from "node:path";

export const MANIFEST_TYPE = "application/vnd.oci.image.manifest.v1+json";

export interface Image {
  /** Each with its registry and tag. */
  names: string[];
  /** Folders that hold layer.tar and digest, lowest first. */
  layers: string[];
  config?: { Entrypoint?: string[]; Cmd?: string[]; Env?: string[]; User?: string; WorkingDir?: string };
}

interface Descriptor {
  mediaType: string;
  digest: string;
  size: number;
}

function addJson(blobs: string, mediaType: string, value: unknown): Descriptor {
  const text = JSON.stringify(value);
  const digest = `sha256:${createHash("sha256").update(text).digest("hex")}`;
  fs.writeFileSync(join(blobs, digest), text);
  return { mediaType, digest, size: Buffer.byteLength(text) };
}

function addLayer(blobs: string, folder: string): Descriptor {
  const digest = `sha256:${fs.readFileSync(join(folder, "digest"), "utf8").trim()}`;
  const blob = join(blobs, digest);
  if (!fs.existsSync(blob)) fs.linkSync(join(folder, "layer.tar"), blob);
  return { mediaType: "application/vnd.oci.image.layer.v1.tar", digest, size: fs.statSync(blob).size };
}

function addImage(blobs: string, image: Image): Descriptor {
  const layers = image.layers.map((folder) => addLayer(blobs, folder));
  const config = addJson(blobs, "application/vnd.oci.image.config.v1+json", {
    architecture: process.arch === "x64" ? "amd64" : process.arch,
    os: "linux",
    config: { ...image.config, Env: ["PATH=/usr/local/bin:/usr/sbin:/usr/bin", ...(image.config?.Env ?? [])] },
    rootfs: { type: "layers", diff_ids: layers.map((layer) => layer.digest) },
  });
  return addJson(blobs, MANIFEST_TYPE, { schemaVersion: 2, mediaType: MANIFEST_TYPE, config, layers });
}

export function writeRegistry(out: string, images: Image[]): void {
  const blobs = join(out, "blobs");
  fs.mkdirSync(blobs, { recursive: true });
  const tags = images.flatMap((image) => {
    const { digest } = addImage(blobs, image);
    return image.names.map((name) => [name, digest]);
  });
  fs.writeFileSync(join(out, "tags.json"), JSON.stringify(Object.fromEntries(tags), null, 2));
}
