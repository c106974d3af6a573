import { spawn } from "node:child_process";
import { connect, type Server } from "node:net";
import type { Namespace } from "./namespace";

const LISTEN = `
  const server = require("node:net").createServer();
  server.listen(Number(process.argv[1]), process.argv[2], () => process.send("", server, () => process.exit()));`;

/** Listens on another host from this process. A socket stays in the namespace where it was opened. */
export function listenIn(host: Namespace, port: number, address = "127.0.0.1"): Promise<Server> {
  const [program, ...args] = host.command(process.execPath, "--eval", LISTEN, String(port), address);
  const child = spawn(program, args, { stdio: ["ignore", "ignore", "inherit", "ipc"] });
  return new Promise<Server>((resolve, reject) => {
    child.once("message", (_, handle) => resolve(handle as Server));
    child.once("error", reject).once("close", () => reject(new Error(`${host.name} cannot listen on port ${port}.`)));
  });
}

/** Makes a port of this loopback answer on the host too. */
export async function relay(host: Namespace, port: number, address?: string): Promise<void> {
  const server = await listenIn(host, port, address);
  server.on("connection", (near) => {
    const far = connect({ port, host: "127.0.0.1", noDelay: true });
    near.setNoDelay().pipe(far).pipe(near);
    near.on("error", () => far.destroy());
    far.on("error", () => near.destroy());
  });
}
