// How a step gets hold of the cluster: a working API, a way past silent webhooks, and a ledger that is true.
import type { WantedNode } from "../../components/model/step-inputs";
import { all, reason, Refusal } from "../remote/errors";
import { say } from "../remote/log";
import { despiteWebhooks } from "./cluster/webhooks";
import { type ClusterConnection, sshSeconds } from "./connection";
import type { Ledger } from "./ledger";
import { repairLedger } from "./ledger-repair";
import { inspect } from "./machines/inspection";
import { Events } from "./membership/events";
import { noQuorum } from "./membership/plan";

/** A restore needs no API, and sets up each control plane anew. */
export const rebuildAdvice =
  "Read /var/log/pods on a control plane. If no API server can be mended, take a snapshot with " +
  "`npm run cluster -- backup create`, and restore it: see docs/backups.md.";

export async function withLedger<Result>(
  cluster: ClusterConnection,
  workers: WantedNode[],
  work: (ledger: Ledger) => Promise<Result>,
): Promise<Result> {
  // When the API is silent, this mends the one cause that can be mended, or names the cause.
  await cluster.findApiServers().catch(async (error: unknown) => {
    if (error instanceof Refusal) throw error;
    say(reason(error));
    await mendEventsEtcd(cluster);
    await cluster.findApiServers();
  });
  return despiteWebhooks(cluster, async () => work(await repairLedger(cluster, workers)));
}

/** An API server cannot start without its Events etcd. */
async function mendEventsEtcd(cluster: ClusterConnection): Promise<void> {
  const members = await cluster.etcd("main", []).observeOnce();
  const healthy = members.filter((member) => member.healthy);
  if (healthy.length === 0) throw new Refusal(noQuorum(members));
  const nodes = cluster.access.controlPlanes.filter((node) => healthy.some(({ name }) => name === node.name));
  const machines = await all(nodes.map((node) => cluster.on(node, sshSeconds.running, inspect)));
  if (!machines.some(({ usesEventsEtcd }) => usesEventsEtcd)) {
    throw new Refusal(`etcd is healthy, but no API server answers. ${rebuildAdvice}`);
  }
  const holders = healthy
    .filter(({ name }) => nodes.some((node) => node.name === name))
    .map(({ name, listens }) => ({ name, address: listens }));
  await new Events(cluster, new Map()).mirror(members, holders, false);
}
