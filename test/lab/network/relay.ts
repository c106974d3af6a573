import { spawn } from "node:child_process";
import { connect, type Server } from "node:net";
import type { Namespace } from "./namespace";

const LISTEN = `
  const server = require("node:net").createServer();
  server.listen(Number(process.argv[1]), process.argv[2], () => process.send("", server, () => process.exit()));`;

/** Makes a port of this loopback answer on the host too. A socket stays in the namespace where it was opened. */
export async function relay(host: Namespace, port: number, address = "127.0.0.1"): Promise<void> {
  const [program, ...args] = host.command(process.execPath, "--eval", LISTEN, String(port), address);
  const child = spawn(program, args, { stdio: ["ignore", "ignore", "inherit", "ipc"] });
  const server = await new Promise<Server>((resolve, reject) => {
    child.once("message", (_, handle) => resolve(handle as Server));
    child.once("error", reject).once("close", () => reject(new Error(`${host.name} cannot listen on port ${port}.`)));
  });
  server.on("connection", (near) => {
    const far = connect({ port, host: "127.0.0.1", noDelay: true });
    near.setNoDelay().pipe(far).pipe(near);
    near.on("error", () => far.destroy());
    far.on("error", () => near.destroy());
  });
}
