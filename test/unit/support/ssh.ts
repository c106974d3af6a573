import { once } from "node:events";
import { type AddressInfo, connect } from "node:net";
import { buffer } from "node:stream/consumers";
import type { TestContext } from "node:test";
import { type Connection, Server, type ServerChannel, utils } from "ssh2";
import type { Host } from "../../../scripts/remote/io";

export function sshKeyPair(): { private: string; public: string } {
  const pair = utils.generateKeyPairSync("ed25519");
  // ssh2 drops a leading zero byte, and then cannot read one in 256 of its own keys.
  return utils.parseKey(pair.private) instanceof Error ? sshKeyPair() : pair;
}

export interface SshServer {
  host: Host;
  /** The user name of each attempt to authenticate. */
  logins: string[];
  commands: { text: string; stdin: Buffer }[];
  /** Requests that carry data some other way: environment variables, terminals, file transfer. */
  others: string[];
}

export type Answer = (channel: ServerChannel, connection: Connection) => void;

export function exit(status: number, stdout = "", stderr = ""): Answer {
  return (channel) => {
    channel.stderr.write(stderr);
    channel.write(stdout, () => {
      channel.exit(status);
      channel.end();
    });
  };
}

/** An SSH server on loopback for the length of one test. It records commands and runs none. */
export async function sshServer(test: TestContext, answerScript: Answer = exit(0)): Promise<SshServer> {
  const key = sshKeyPair();
  const seen: Omit<SshServer, "host"> = { logins: [], commands: [], others: [] };
  const server = new Server({ hostKeys: [key.private] }, (connection) => {
    test.after(() => void connection.end());
    connection.on("error", () => undefined);
    connection.on("authentication", (attempt) => {
      seen.logins.push(attempt.username);
      if (attempt.method === "publickey") attempt.accept();
      else attempt.reject(["publickey"]);
    });
    connection.on("tcpip", (accept, _, { destIP, destPort }) => {
      const [channel, socket] = [accept(), connect(destPort, destIP)];
      channel.pipe(socket.on("error", () => undefined)).pipe(channel, { end: false });
      // As OpenSSH does, it leaves the other direction open until the client ends that.
      socket.on("close", () => channel.eof());
      test.after(() => void socket.destroy());
    });
    connection.on("session", (accept) => {
      const session = accept();
      for (const kind of ["env", "pty", "sftp"]) session.on(kind, () => seen.others.push(kind));
      session.on("exec", async (start, _, { command }) => {
        const channel = start();
        // Reading a stream to its end would otherwise close its other direction too.
        const stdin = await buffer(channel.iterator({ destroyOnReturn: false }));
        seen.commands.push({ text: command, stdin });
        (command.includes("run.sh") ? answerScript : exit(0))(channel, connection);
      });
    });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  test.after(() => void server.close());
  const { address, port } = server.address() as AddressInfo;
  return { ...seen, host: { name: "general-0", address, port, user: "ubuntu", hostKey: key.public } };
}
