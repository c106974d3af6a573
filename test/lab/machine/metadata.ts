// Instance metadata on a machine's loopback. As with EC2's limit of one hop, only the host's network reaches it.
import { createServer, request } from "node:http";
import { MACHINES_PORT, METADATA_PORT } from "../cloud/api";
import type { Namespace } from "../network/namespace";
import { listenIn } from "../network/relay";

export async function serveMetadata(machine: Namespace, id: string): Promise<() => void> {
  const proxy = createServer(({ method, headers, url }, response) => {
    const target = { host: "127.0.0.1", port: MACHINES_PORT, method, headers, path: `/metadata/${id}${url}` };
    request(target, (answer) => answer.pipe(response.writeHead(answer.statusCode ?? 502, answer.headers)))
      .on("error", () => response.destroy())
      .end();
  });
  proxy.listen(await listenIn(machine, METADATA_PORT));
  // An open socket would keep the machine's network in being.
  return () => proxy.close().closeAllConnections();
}
