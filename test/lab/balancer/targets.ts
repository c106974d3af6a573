import { IPv4 } from "ipaddr.js";
import type { Balancer, Listener, Target } from "../cloud/model";
import { CHECKS, checkOptions } from "./config";
import type { Haproxy } from "./haproxy";
import { type Health, healthOf, receivers } from "./policy";

interface Server extends Target {
  /** Its name in haproxy. A target that is registered again gets a new one, and so starts afresh. */
  name: string;
  health: Health;
  /** When it was registered or, once it is draining, deregistered. */
  since: number;
  added: boolean;
  /** When it was last known to be healthy. */
  healthyAt?: number;
}

export interface Timing {
  /** Until a new target is checked. */
  delaySeconds: number;
  /** Until a target that has turned unhealthy, or was deregistered, gets no more new connections. */
  lagSeconds: number;
}

/** Keeps the servers of one haproxy in step with a listener's targets and their health. */
export class Targets {
  private servers: Server[];
  private made: number;
  private routing = "";

  constructor(
    private readonly haproxy: Haproxy,
    private readonly timing: Timing,
    /** Those of the process before this one. Its targets do not wait to be registered a second time. */
    earlier?: Targets,
  ) {
    const kept = earlier?.servers.filter((server) => server.health !== "draining") ?? [];
    this.servers = kept.map((server) => ({ ...server, added: false }));
    this.made = earlier?.made ?? 0;
  }

  report(): (Target & { health: Health })[] {
    return this.servers.map(({ address, port, health }) => ({ address, port, health }));
  }

  async sync(balancer: Balancer, listener: Listener): Promise<void> {
    const nodes = balancer.interfaces.map((nic) => nic.address);
    await this.register(listener, nodes);
    const cut = [...(await this.deregister(listener)), ...(await this.readHealth(listener))];
    await this.route(balancer);
    const paths = cut.filter((server) => server.added).flatMap(({ name }) => nodes.map((node) => `${node}/${name}`));
    await this.haproxy.change(...paths.map((path) => `shutdown sessions server ${path}`));
  }

  private async register({ targets, check }: Listener, nodes: string[]): Promise<void> {
    for (const target of targets) {
      if (this.servers.some((server) => server.health !== "draining" && same(server, target))) continue;
      const name = `${target.address}-${++this.made}`;
      this.servers.push({ ...target, name, health: "initial", since: Date.now(), added: false });
    }
    for (const server of this.servers) {
      if (server.added || server.health === "draining" || age(server) < this.timing.delaySeconds) continue;
      const { name, address, port } = server;
      await this.haproxy.change(
        ...nodes.map((node) => `add server ${node}/${name} ${address}:${port}`),
        `add server ${CHECKS}/${name} ${address}:${port} ${checkOptions(check, server)}`,
        `enable server ${CHECKS}/${name}`,
        `enable health ${CHECKS}/${name}`,
      );
      server.added = true;
    }
  }

  /** Returns the servers whose connections are to be cut. */
  private async deregister(listener: Listener): Promise<Server[]> {
    for (const server of this.servers) {
      if (server.health === "draining" || listener.targets.some((target) => same(server, target))) continue;
      server.health = "draining";
      server.since = Date.now();
      if (server.added) await this.haproxy.change(`disable health ${CHECKS}/${server.name}`);
    }
    // A second more than the lag, so that `route` has taken it out.
    const seconds = Math.max(listener.deregistrationSeconds, this.timing.lagSeconds + 1);
    const drained = this.servers.filter((server) => server.health === "draining" && age(server) > seconds);
    this.servers = this.servers.filter((server) => !drained.includes(server));
    return listener.cutDeregistered ? drained : [];
  }

  /** Returns the servers whose connections are to be cut. */
  private async readHealth(listener: Listener): Promise<Server[]> {
    const failed: Server[] = [];
    for (const row of await this.haproxy.servers(CHECKS)) {
      const server = this.servers.find(({ name }) => name === row.svname);
      if (!server || server.health === "draining") continue;
      const health = healthOf(row.status ?? "", row.check_status ?? "");
      if (server.health === "healthy" && health === "unhealthy") failed.push(server);
      server.health = health;
      if (health === "healthy") server.healthyAt = Date.now();
    }
    return listener.cutUnhealthy ? failed : [];
  }

  private async route({ interfaces, crossZone }: Balancer): Promise<void> {
    const added = this.servers.filter((server) => server.added);
    const commands = interfaces.flatMap(({ address: node, subnetCidr }) => {
      const near = added.filter(({ address }) => crossZone || IPv4.parse(address).match(IPv4.parseCIDR(subnetCidr)));
      const chosen = receivers(near, Date.now() - this.timing.lagSeconds * 1000);
      return [
        ...chosen.map(({ name }) => `set server ${node}/${name} state ready`),
        ...added.filter((one) => !chosen.includes(one)).map(({ name }) => `set server ${node}/${name} state drain`),
      ];
    });
    if (commands.join() === this.routing) return;
    await this.haproxy.change(...commands);
    this.routing = commands.join();
  }
}

function same(a: Target, b: Target): boolean {
  return a.address === b.address && a.port === b.port;
}

function age(server: Server): number {
  return (Date.now() - server.since) / 1000;
}
