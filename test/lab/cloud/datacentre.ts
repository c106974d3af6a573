import pLimit from "p-limit";
import { LoadBalancer } from "../balancer/balancer";
import { Machine } from "../machine/machine";
import type { NameServer } from "../network/dns";
import { Router } from "../network/router";
import { readCloud } from "./api";
import { type Cloud, type Interface, interfacesOf } from "./model";

/** Makes true what the AWS API says. */
export class Datacentre {
  readonly machines = new Map<string, Machine>();
  readonly balancers = new Map<string, LoadBalancer>();
  private readonly routers = new Map<string, Router>();
  private readonly oneAtATime = pLimit(1);

  constructor(
    private readonly names: NameServer,
    private readonly debian: string,
    private readonly layers: string,
  ) {}

  /** One round. Returns the reading that it acted on. */
  sync(): Promise<Cloud> {
    return this.oneAtATime(async () => {
      const cloud = await readCloud();
      const instances = cloud.instances.filter(({ state }) => state !== "terminated");
      const vpcs = cloud.vpcs.filter(({ id }) => this.routers.has(id) || interfacesOf(cloud).some(inVpc(id)));

      // What has gone goes first, because its addresses may already belong to something new.
      await prune(this.machines, (key) => instances.some(({ id }) => id === key));
      await prune(this.balancers, (key) => cloud.balancers.some(({ dnsName }) => dnsName === key));
      await prune(this.routers, (key) => vpcs.some(({ id }) => id === key));

      for (const vpc of vpcs) await (await obtain(this.routers, vpc.id, () => new Router(vpc))).sync(cloud);
      this.names.sync(cloud.balancers, cloud.aliases);
      await all([
        ...instances.map(async (instance) => {
          const { id, interfaces } = instance;
          const machine = this.machines.get(id) ?? new Machine(id, this.routerOf(interfaces), this.layers);
          this.machines.set(id, machine);
          await machine.sync(instance);
        }),
        ...cloud.balancers.map(async (balancer) => {
          const make = (): LoadBalancer =>
            new LoadBalancer(balancer.dnsName, this.routerOf(balancer.interfaces), this.debian);
          await (await obtain(this.balancers, balancer.dnsName, make)).sync(balancer);
        }),
      ]);
      return cloud;
    });
  }

  private routerOf([nic]: Interface[]): Router {
    const router = nic && this.routers.get(nic.vpcId);
    if (!router) throw new Error(`${nic?.address} is in no VPC.`);
    return router;
  }
}

function inVpc(id: string): (nic: Interface) => boolean {
  return (nic) => nic.vpcId === id;
}

async function obtain<T extends { create(): Promise<void> }>(
  from: Map<string, T>,
  key: string,
  make: () => T,
): Promise<T> {
  const found = from.get(key);
  if (found) return found;
  const made = make();
  await made.create();
  from.set(key, made);
  return made;
}

async function prune(from: Map<string, { delete(): Promise<void> }>, wanted: (key: string) => boolean): Promise<void> {
  const gone = [...from].filter(([key]) => !wanted(key));
  for (const [key] of gone) from.delete(key);
  await all(gone.map(([, thing]) => thing.delete()));
}

/** Like Promise.all, but nothing is still running when it fails. */
async function all(work: Promise<void>[]): Promise<void> {
  await Promise.allSettled(work);
  await Promise.all(work);
}
