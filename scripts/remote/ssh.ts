// An SSH connection to one machine.
import type { Duplex } from "node:stream";
import { Client } from "ssh2";
import { printable } from "../../components/model/findings";
import type { Script, ScriptInputs, ScriptOutput } from "../../components/model/node-scripts";
import { Unreachable, WrongHostKey } from "./errors";
import type { Dial, Host, Io, Shell } from "./io";
import { showing } from "./log";
import { nodeScripts } from "./node-scripts";
import { quote } from "./quote";

const connectMs = 10_000;

/** After a rotation, a machine may have any of several. */
export const splitKeys = (privateKeys: string): string[] => privateKeys.split(/(?=-----BEGIN)/);

export class SshShell implements Shell {
  readonly io: Io;
  private folder?: Promise<string>;
  private readonly closed: Promise<never>;

  private constructor(
    readonly name: string,
    private readonly client: Client,
    ioOver: (dial: Dial) => Io,
  ) {
    this.io = ioOver((address, port) => this.forward(address, port));
    this.closed = new Promise((_, reject) => {
      const cut = (error?: Error): void =>
        reject(new Unreachable(`${name}: SSH was cut: ${error?.message ?? "the connection closed"}.`));
      // Through another machine, a connection that the far end has reset only ends, and never closes by itself.
      client.on("error", cut).once("end", cut).once("close", cut);
    });
    this.closed.catch(() => client.destroy());
  }

  static async open(host: Host, privateKey: string, dial: Dial, ioOver: (dial: Dial) => Io): Promise<Shell> {
    // The SSH library would take no address to mean this computer.
    if (!host.address) throw new Error("the instance is not running");
    const { address, port = 22 } = host;
    const sock = await dial(address, port);
    const pinned = Buffer.from(host.hostKey.split(" ")[1] ?? "", "base64");
    const client = new Client();
    const shell = new SshShell(host.name, client, ioOver);
    await new Promise<void>((resolve, reject) => {
      client.once("ready", resolve).once("error", reject);
      shell.closed.catch(reject);
      client.connect({
        sock,
        username: host.user,
        authHandler: splitKeys(privateKey).map((key) => ({ type: "publickey" as const, username: host.user, key })),
        algorithms: { serverHostKey: ["ssh-ed25519"] },
        hostVerifier: (key: Buffer) => {
          if (!key.equals(pinned)) reject(new WrongHostKey("its host key is not the one that the stack gave it"));
          return key.equals(pinned);
        },
        readyTimeout: connectMs,
        keepaliveInterval: 5000,
        keepaliveCountMax: 5,
      });
    });
    return shell;
  }

  async run<Name extends Script>(
    script: Name,
    input: ScriptInputs[Name],
    args: string[] = [],
  ): Promise<ScriptOutput<Name>> {
    const folder = await (this.folder ??= this.upload());
    const start = Date.now();
    const progress = async (): Promise<string> => {
      const age = String(Math.ceil((Date.now() - start) / 1000));
      const line = await this.sudo(["bash", `${folder}/progress.sh`, script, age], "", "reading the log");
      return `${this.name}: ${script}: ${printable(line)}`;
    };
    const printed = this.sudo(["bash", `${folder}/run.sh`, script, ...args], JSON.stringify(input), script);
    return (await showing(this.io.clock, printed, progress)) as ScriptOutput<Name>;
  }

  /** A TCP connection that starts on this machine. */
  private forward(address: string, port: number): Promise<Duplex> {
    return this.whileOpen((resolve, reject) => {
      let late = false;
      const timer = setTimeout(() => {
        late = true;
        reject(new Error(`${address}:${port} is silent`));
      }, connectMs / 2);
      this.client.forwardOut("127.0.0.1", 0, address, port, (error, channel) => {
        clearTimeout(timer);
        if (error) reject(new Error(`${address}:${port}: ${error.message.replace(/^.*failure: /, "")}`));
        // It would take up one of the few places that sshd has for callers who have not logged in.
        else if (late) channel.close();
        else resolve(channel);
      });
    });
  }

  onClose(listener: () => void): void {
    this.closed.catch(listener);
  }

  close(): void {
    this.client.end();
  }

  private async upload(): Promise<string> {
    const { folder, archive } = await nodeScripts();
    await this.sudo(["sh", "-c", 'mkdir -p "$0" && tar -xmf - -C "$0"', folder], archive, "copying the scripts");
    return folder;
  }

  private sudo(words: string[], input: string | Buffer, what: string): Promise<string> {
    return this.whileOpen((resolve, reject) => {
      this.client.exec(`sudo -n ${words.map(quote).join(" ")}`, (error, channel) => {
        if (error) return reject(new Unreachable(`${this.name}: ${error.message}.`));
        const output = { stdout: "", stderr: "" };
        channel.setEncoding("utf8").on("data", (text: string) => (output.stdout += text));
        channel.stderr.setEncoding("utf8").on("data", (text: string) => (output.stderr += text));
        channel.once("close", (status: number | null | undefined, signal?: string) => {
          if (status === 0) resolve(output.stdout.trim());
          else if (signal) reject(new Error(`${this.name}: ${what} was killed by ${signal}.`));
          else if (typeof status !== "number") reject(new Unreachable(`${this.name}: SSH was cut during ${what}.`));
          else reject(new Error(`${this.name}: ${what} failed:\n${output.stderr.trimEnd()}`));
        });
        channel.end(input);
      });
    });
  }

  private whileOpen<Result>(
    work: (resolve: (result: Result) => void, reject: (error: Error) => void) => void,
  ): Promise<Result> {
    return Promise.race([this.closed, new Promise(work)]);
  }
}
