import type { ChildProcess } from "node:child_process";
import { writeFileSync } from "node:fs";
import { connect } from "node:net";
import { text } from "node:stream/consumers";
import { type Command, eventually, start } from "../process";

/** One haproxy process and its runtime API. */
export class Haproxy {
  private static made = 0;
  private readonly base = `/run/lab/haproxy-${++Haproxy.made}`;
  readonly socket = `${this.base}.sock`;
  private process?: ChildProcess;

  async start(program: Command, config: string, logFile: string): Promise<void> {
    writeFileSync(`${this.base}.cfg`, config);
    this.process = start([...program, "-db", "-f", `${this.base}.cfg`], logFile);
    await eventually(`haproxy (see ${logFile})`, () => this.send("show info"), 20);
  }

  async send(...commands: string[]): Promise<string> {
    if (commands.length === 0) return "";
    const connection = connect(this.socket);
    connection.write(`${commands.join(";")}\n`);
    return text(connection);
  }

  /** For commands that answer nothing, or only an acknowledgement, when they succeed. */
  async change(...commands: string[]): Promise<void> {
    const answer = (await this.send(...commands)).replaceAll("New server registered.", "").trim();
    if (answer) throw new Error(`haproxy refused "${commands.join("; ")}": ${answer}`);
  }

  /** The rows of `show stat` for one backend's servers. */
  async servers(backend: string): Promise<Record<string, string | undefined>[]> {
    const [header = [], ...rows] = (await this.send(`show stat ${backend} 4 -1`))
      .trim()
      .split("\n")
      .map((line) => line.split(","));
    return rows.map((row) => Object.fromEntries(header.map((column, i) => [column, row[i]])));
  }

  /** Stops listening, and ends when its connections have. */
  retire(): void {
    this.process?.kill("SIGUSR1");
  }

  kill(): void {
    this.process?.kill("SIGKILL");
  }
}
