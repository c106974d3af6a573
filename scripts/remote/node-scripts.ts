import { buffer } from "node:stream/consumers";
import { pack } from "tar-stream";
import { nodeFiles, nodeFilesDigest } from "../../components/model/node-scripts";

/** scripts/node as a tar archive. Its folder is named by content, so that it never overwrites a script that runs. */
export async function nodeScripts(): Promise<{ folder: string; archive: Buffer }> {
  const tar = pack();
  for (const [name, text] of nodeFiles()) tar.entry({ name, mode: 0o600, mtime: new Date(0) }, text);
  tar.finalize();
  return { folder: `/run/kubeadm-aws/${nodeFilesDigest()}`, archive: await buffer(tar) };
}
