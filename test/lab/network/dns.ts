import { renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Alias, Balancer } from "../cloud/model";
import type { Command } from "../process";
import { STATE } from "../paths";
import { AWS_NAMES, INTERNET_HOST, MIRROR_NAME } from "./addresses";
import { internet } from "./internet";

export function records(balancers: Balancer[], aliases: Alias[] = []): string[] {
  return balancers.flatMap(({ dnsName, scheme, interfaces }) => {
    const own = aliases.filter(({ target }) => target.toLowerCase() === dnsName.toLowerCase());
    return [dnsName, ...own.map(({ name }) => name)].flatMap((name) =>
      interfaces.map((nic) => `${name}. 5 A ${scheme === "internal" ? nic.address : nic.publicIp}`),
    );
  });
}

/** The lab's name server. It serves the root zone, so no question has anywhere else to go. */
export class NameServer {
  private readonly zoneFile = join(STATE, "root.zone");
  private serial = 0;
  private published?: string;

  /** Writes the configuration, and returns the command that serves it. */
  prepare(tools: string): Command {
    const config = join(STATE, "Corefile");
    writeFileSync(config, `. {\n  bind ${INTERNET_HOST}\n  file "${this.zoneFile}" {\n    reload 500ms\n  }\n}\n`);
    this.sync([], []);
    return internet.command(join(tools, "bin/coredns"), "-conf", config);
  }

  sync(balancers: Balancer[], aliases: Alias[]): void {
    const wanted = records(balancers, aliases).join("\n");
    if (wanted === this.published) return;
    const zone = [
      `. 1 SOA ${MIRROR_NAME}. ${MIRROR_NAME}. ${++this.serial} 60 60 60 1`,
      `. 60 NS ${MIRROR_NAME}.`,
      ...[MIRROR_NAME, ...AWS_NAMES].map((name) => `${name}. 60 A ${INTERNET_HOST}`),
      `${wanted}\n`,
    ];
    writeFileSync(`${this.zoneFile}.new`, zone.join("\n"));
    renameSync(`${this.zoneFile}.new`, this.zoneFile);
    this.published = wanted;
  }
}
