import { join } from "node:path";
import type { Balancer, Listener } from "../cloud/model";
import { debianProgram } from "../image/programs";
import { Host } from "../network/host";
import type { Router } from "../network/router";
import { LOGS } from "../paths";
import { haproxyConfig } from "./config";
import { Haproxy } from "./haproxy";
import { Targets } from "./targets";

interface Running {
  settings: string;
  haproxy: Haproxy;
  targets: Targets;
}

/** One load balancer: a host in the VPC, with an haproxy for each listener. */
export class LoadBalancer {
  private readonly host: Host;
  private readonly listeners = new Map<number, Running>();
  private readonly processes: Haproxy[] = [];

  constructor(
    dnsName: string,
    router: Router,
    private readonly debian: string,
  ) {
    this.host = new Host(dnsName, router, "balancer");
  }

  async create(): Promise<void> {
    await this.host.namespace.create();
  }

  async sync(balancer: Balancer): Promise<void> {
    await this.host.sync(balancer.interfaces);
    for (const [port, { haproxy }] of this.listeners) {
      if (balancer.listeners.some((listener) => listener.port === port)) continue;
      haproxy.kill();
      this.listeners.delete(port);
    }
    for (const listener of balancer.listeners) {
      const { targets } = await this.listen(balancer, listener);
      await targets.sync(balancer, listener);
    }
  }

  report(port: number): ReturnType<Targets["report"]> {
    return this.listeners.get(port)?.targets.report() ?? [];
  }

  async delete(): Promise<void> {
    await this.host.delete();
    for (const haproxy of this.processes) haproxy.kill();
  }

  /** New settings take a new process. The old one keeps its connections. */
  private async listen(balancer: Balancer, listener: Listener): Promise<Running> {
    const addresses = balancer.interfaces.map((nic) => nic.address);
    const settings = JSON.stringify([addresses, listener.idleSeconds, listener.check]);
    const old = this.listeners.get(listener.port);
    if (old?.settings === settings) return old;

    const haproxy = new Haproxy();
    this.processes.push(haproxy);
    await haproxy.start(
      this.host.namespace.command(...debianProgram(this.debian, "programs/usr/sbin/haproxy")),
      haproxyConfig(listener, addresses, haproxy.socket),
      join(LOGS, `nlb-${balancer.name}.log`),
    );
    old?.haproxy.retire();
    const timing = {
      delaySeconds: Number(process.env.LAB_NLB_DELAY ?? 0),
      lagSeconds: Number(process.env.LAB_NLB_LAG ?? 0),
    };
    const targets = new Targets(haproxy, timing, old?.targets);
    const running = { settings, haproxy, targets };
    this.listeners.set(listener.port, running);
    return running;
  }
}
