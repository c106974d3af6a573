// What `lab inventory` prints.
import { gunzipSync } from "node:zlib";
import type { Health } from "../balancer/policy";
import { readCounts } from "./api";
import type { Datacentre } from "./datacentre";
import type { Balancer, Instance, Target } from "./model";

export interface Inventory {
  /** Without those that are terminated. */
  instances: (Pick<Instance, "id" | "state" | "type" | "imageId" | "tags"> & {
    powered: boolean;
    zone?: string;
    privateIp?: string;
    publicIp?: string;
    userData: string;
  })[];
  loadBalancers: (Pick<Balancer, "name" | "dnsName" | "scheme"> & {
    privateIps: string[];
    publicIps: string[];
    targets: (Target & { listenerPort: number; health: Health })[];
  })[];
  /** Of every other kind of resource, without those that a new account has. */
  counts: Record<string, number>;
}

export async function inventory(datacentre: Datacentre): Promise<Inventory> {
  const { instances, balancers } = await datacentre.sync();
  return {
    instances: instances
      .filter(({ state }) => state !== "terminated")
      .map(({ id, state, type, imageId, tags, interfaces: [nic], userDataBase64 }) => ({
        ...{ id, state, type, imageId, tags },
        powered: state === "running" && datacentre.machines.get(id)?.powered === true,
        zone: nic?.zone,
        privateIp: nic?.address,
        publicIp: nic?.publicIp ?? undefined,
        userData: decode(userDataBase64),
      })),
    loadBalancers: balancers.map(({ name, dnsName, scheme, interfaces, listeners }) => ({
      ...{ name, dnsName, scheme },
      privateIps: interfaces.map((nic) => nic.address),
      publicIps: interfaces.flatMap((nic) => nic.publicIp ?? []),
      targets: listeners.flatMap(({ port }) =>
        (datacentre.balancers.get(dnsName)?.report(port) ?? []).map((target) => ({ listenerPort: port, ...target })),
      ),
    })),
    counts: await readCounts(),
  };
}

function decode(base64: string): string {
  const bytes = Buffer.from(base64, "base64");
  return (bytes[0] === 0x1f && bytes[1] === 0x8b ? gunzipSync(bytes) : bytes).toString();
}
