import { etcdPorts, eventsPorts } from "../../components/model/kubeadm/cluster-configuration";
import { type OnMember, reclaim } from "../engine/storage/reclaim";
import { reason } from "../remote/errors";
import type { Io } from "../remote/io";
import { etcdFrom, reach, reachAdvice, runOn } from "./reach";
import type { StackCluster } from "./state";

/** etcd's default, which the Events etcd keeps. */
const eventsQuotaBytes = 2 ** 31;

/** Gives a line for each member. */
export async function reclaimEtcd(io: Io, cluster: StackCluster): Promise<string> {
  const controlPlanes = cluster.machines.filter(({ controlPlane }) => controlPlane);
  const { shell } = await Promise.any(controlPlanes.map((machine) => reach(cluster, machine, io))).catch(
    (error: unknown) => Promise.reject(new Error(`No control plane answers. ${reason(error)} ${reachAdvice}`)),
  );
  const run: OnMember = (name, order) => runOn(io, cluster, name, "reclaim", order);
  const members = await reclaim(etcdFrom(shell.io, cluster, etcdPorts), cluster.etcdQuotaBytes, run);
  const events = etcdFrom(shell.io, cluster, eventsPorts);
  if ((await events.observeOnce()).length > 0) await reclaim(events, eventsQuotaBytes, run);
  const size = (bytes: number): string => `holds ${(bytes / 2 ** 20).toFixed(1)} MiB`;
  return members.map(({ name, healthy, bytes }) => `${name} ${healthy ? size(bytes) : "does not answer"}.`).join("\n");
}
