// Writes images as the registry serves them: blobs/DIGEST, and tags.json from full names to manifests' digests.
import { createHash } from "node:crypto";
import * as fs from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";

export const MANIFEST_TYPE = "application/vnd.oci.image.manifest.v1+json";

export interface Image {
  /** Each with its registry and tag. */
  names: string[];
  /** Folders that hold layer.tar and digest, lowest first. */
  layers: string[];
  /** Serves its lowest layer compressed, and so under another digest than the other images do. */
  repacked?: boolean;
  config?: { Entrypoint?: string[]; Cmd?: string[]; Env?: string[]; User?: string; WorkingDir?: string };
}

interface Descriptor {
  mediaType: string;
  digest: string;
  size: number;
}

function addBlob(blobs: string, mediaType: string, content: string | Buffer): Descriptor {
  const digest = `sha256:${createHash("sha256").update(content).digest("hex")}`;
  fs.writeFileSync(join(blobs, digest), content);
  return { mediaType, digest, size: Buffer.byteLength(content) };
}

function addJson(blobs: string, mediaType: string, value: unknown): Descriptor {
  return addBlob(blobs, mediaType, JSON.stringify(value));
}

function repack(blobs: string, { mediaType, digest }: Descriptor): Descriptor {
  return addBlob(blobs, `${mediaType}+gzip`, gzipSync(fs.readFileSync(join(blobs, digest))));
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
    config: {
      ...image.config,
      Env: ["PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin", ...(image.config?.Env ?? [])],
    },
    rootfs: { type: "layers", diff_ids: layers.map((layer) => layer.digest) },
  });
  const served = layers.map((layer, index) => (image.repacked && index === 0 ? repack(blobs, layer) : layer));
  return addJson(blobs, MANIFEST_TYPE, { schemaVersion: 2, mediaType: MANIFEST_TYPE, config, layers: served });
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
