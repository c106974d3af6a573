import { createHash } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { pack } from "tar-stream";

const source = join(__dirname, "../node");

/** scripts/node as a tar archive. Its folder is named by content, so that it never overwrites a script that runs. */
export async function nodeScripts(): Promise<{ folder: string; archive: Buffer }> {
  const tar = pack();
  for (const name of readdirSync(source).sort()) {
    tar.entry({ name, mode: 0o600, mtime: new Date(0) }, readFileSync(join(source, name)));
  }
  tar.finalize();
  const archive = await buffer(tar);
  return { folder: `/run/kubeadm-aws/${createHash("sha256").update(archive).digest("hex").slice(0, 16)}`, archive };
}
