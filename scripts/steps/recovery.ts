// How a step gets hold of the cluster: a working API, a way past silent webhooks, and a ledger that is true.
import type { WantedNode } from "../../components/kubeadm/step-inputs";
import { say } from "../remote/log";
import { all, reason, Refusal } from "../remote/retry";
import { Events } from "./events";
import type { Ledger } from "./ledger";
import { repairLedger } from "./ledger-repair";
import { inspect, type Link, patience } from "./link";
import { noQuorum } from "./membership";
import { despiteWebhooks } from "./webhooks";

export async function withLedger<Result>(
  link: Link,
  workers: WantedNode[],
  work: (ledger: Ledger) => Promise<Result>,
): Promise<Result> {
  // When the API is silent, this mends the one cause that can be mended, or names the cause.
  await link.findApiServers().catch(async (error: unknown) => {
    if (error instanceof Refusal) throw error;
    say(reason(error));
    await mendEventsEtcd(link);
    await link.findApiServers();
  });
  return despiteWebhooks(link, async () => work(await repairLedger(link, workers)));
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
