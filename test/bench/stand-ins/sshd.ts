// One machine's OpenSSH server, with Debian's configuration and so the default limits. It is judged by its own log.
import assert from "node:assert/strict";
import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { connect } from "node:net";
import { eventually } from "../../lab/process";
import { onDisk, onMachine, readDisk } from "./disk";

export class Sshd {
  private constructor(
    private readonly address: string,
    private readonly log: string,
    private readonly child: ChildProcess,
  ) {}

  /** `hostKey` is a path. */
  static async start(address: string, hostKey: string, authorizedKey: string): Promise<Sshd> {
    const [log, keys] = [`/var/log/sshd-${address}`, `/etc/ssh/authorized-${address}`];
    writeFileSync(onDisk(keys), authorizedKey, { mode: 0o644 });
    writeFileSync(onDisk(log), "");
    // PAM's sessions need a booted system.
    const options = { ListenAddress: address, AuthorizedKeysFile: keys, LogLevel: "VERBOSE", UsePAM: "no" };
    const args = Object.entries(options).map(([key, value]) => `-o${key}=${value}`);
    const [program, ...words] = onMachine("/usr/sbin/sshd", "-D", "-E", log, "-h", hostKey, ...args);
    const child = spawn(program, words, { stdio: ["ignore", "ignore", "inherit"] });
    await eventually(`sshd at ${address}`, async () =>
      assert.ok(readDisk(log).includes("Server listening"), readDisk(log)),
    );
    return new Sshd(address, log, child);
  }

  /** Connections that it took up, whether or not they logged in. */
  get connections(): number {
    return this.count(/^Connection from /gm);
  }

  /** For MaxStartups, PerSourcePenalties or MaxSessions. sshd leaves out some of a flood, so only 0 is exact. */
  get drops(): number {
    return this.count(/drop connection #|no more sessions/g);
  }

  /** Opens connections that never log in, until it drops one or must have. */
  async overfill(): Promise<void> {
    const sockets = [];
    while (sockets.length <= 100 && this.drops === 0) {
      const socket = connect(22, this.address).resume();
      sockets.push(socket);
      await Promise.race([once(socket, "data"), once(socket, "close")]).catch(() => undefined);
    }
    for (const socket of sockets) socket.destroy();
  }

  async stop(): Promise<void> {
    if (this.child.kill()) await once(this.child, "exit");
  }

  private count(pattern: RegExp): number {
    return readDisk(this.log).match(pattern)?.length ?? 0;
  }
}
