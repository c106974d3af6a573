import { type Command, run } from "../process";

/** A named network namespace. The names are under a /run that only the lab sees. */
export class Namespace {
  constructor(readonly name: string) {}

  /** A new namespace copies some of the host's settings, so those that matter are always set. */
  async create(...settings: string[]): Promise<void> {
    await run(["ip", "netns", "add", this.name]);
    await this.set("ipv4.ip_forward=0", "ipv4.conf.all.rp_filter=0", "ipv4.conf.default.rp_filter=0", ...settings);
    await this.ip("link set lo up");
  }

  async delete(): Promise<void> {
    await run(["ip", "netns", "delete", this.name]);
  }

  command(...command: Command): Command {
    return ["nsenter", `--net=/run/netns/${this.name}`, ...command];
  }

  async ip(...lines: string[]): Promise<void> {
    if (lines.length > 0) await run(this.command("ip", "-batch", "-"), `${lines.join("\n")}\n`);
  }

  /** Only settings under `net.`, which belong to the namespace. */
  async set(...settings: string[]): Promise<void> {
    await run(this.command("sysctl", "--quiet", "--ignore", "--write", ...settings.map((one) => `net.${one}`)));
  }
}
