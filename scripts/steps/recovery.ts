// What to do when the API is silent: mend the one cause that can be mended, or name the cause.
import { say } from "../remote/log";
import { all, reason, Refusal } from "../remote/retry";
import { Events } from "./events";
import { Ledger } from "./ledger";
import { inspect, type Link, patience } from "./link";
import { noQuorum } from "./membership";

export async function openLedger(link: Link): Promise<Ledger> {
  try {
    return await Ledger.read(link.api);
  } catch (error) {
    if (error instanceof Refusal) throw error;
    say(reason(error));
    await mendEventsEtcd(link);
    return Ledger.read(link.api);
  }
}

/** An API server cannot start without its Events etcd. */
async function mendEventsEtcd(link: Link): Promise<void> {
  const members = await link.etcd("main", []).glance();
  const healthy = members.filter((member) => member.healthy);
  if (healthy.length === 0) throw new Refusal(noQuorum(members));
  const nodes = link.access.controlPlanes.filter((node) => healthy.some(({ name }) => name === node.name));
  const machines = await all(nodes.map((node) => link.on(node, patience.running, inspect)));
  if (!machines.some(({ usesEventsEtcd }) => usesEventsEtcd)) {
    throw new Refusal("etcd is healthy, but no API server answers. Read /var/log/pods on a control plane.");
  }
  const holders = healthy
    .filter(({ name }) => nodes.some((node) => node.name === name))
    .map(({ name, listens }) => ({ name, address: listens }));
  await new Events(link, new Map()).mirror(members, holders, false);
}
