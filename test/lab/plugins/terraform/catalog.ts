// Finds the Terraform type and shape for a Pulumi token. The AWS provider takes seconds to send its schema, so each
// answer is kept on disk, and a run that meets no new token never asks.
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { tmpdir, userInfo } from "node:os";
import { basename, join } from "node:path";
import { sdkVersion } from "../host/sdk";
import { type Call, decodeBlock, orThrow, type Schemas } from "./client";
import { terraformType, withPulumiNames } from "./names";
import { fromBlock, type Shape } from "./shape";

export interface Entry {
  type: string;
  shape: Shape;
}

export type Catalog = (table: keyof Schemas, token: string) => Promise<Entry>;

/** Named after all that an entry depends on, so no entry is ever stale. */
function cacheFolder(pkg: string, binary: string): string {
  const hash = createHash("sha256").update(sdkVersion(pkg));
  for (const file of ["catalog.ts", "names.ts", "shape.ts"]) hash.update(readFileSync(join(__dirname, file)));
  const root = process.env.LAB_CACHE ?? join(tmpdir(), `kubeadm-aws-lab-${userInfo().uid}`);
  return join(root, "schemas", `${basename(binary)}-${hash.digest("hex").slice(0, 12)}`);
}

export function openCatalog(pkg: string, binary: string, call: Call): Catalog {
  const folder = cacheFolder(pkg, binary);
  let schemas: Promise<Schemas> | undefined;

  return async (table, token) => {
    const file = join(folder, `${encodeURIComponent(token)}.json`);
    if (existsSync(file)) return JSON.parse(readFileSync(file, "utf8"));

    const all = await (schemas ??= call("GetSchema", {}).then(orThrow));
    const type = table === "provider" ? pkg : terraformType(token, all[table]);
    const schema = table === "provider" ? all.provider : all[table][type];
    const entry = { type, shape: withPulumiNames(token, fromBlock(schema && decodeBlock(schema))) };
    mkdirSync(folder, { recursive: true });
    // Renamed into place, because another plugin may be reading it.
    writeFileSync(`${file}.${process.pid}`, JSON.stringify(entry));
    renameSync(`${file}.${process.pid}`, file);
    return entry;
  };
}
