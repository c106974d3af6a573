import { printable } from "../../../components/model/findings";
import { plural } from "../../../components/model/words";
import type { Io } from "../../remote/io";
import { aligned } from "../plan/columns";
import type { StackCluster } from "../state";
import { type Member, type Observation, observe } from "./observe";
import { patchesRow } from "./patches";
import { failuresTolerated, type Problem, problemsOf } from "./problems";

/** What `status --json` prints. */
export interface Status extends Omit<Observation, "unseen"> {
  /** How many more etcd members may fail. Negative without a quorum. */
  failuresTolerated?: number;
  problems: Problem[];
}

export async function statusOf(io: Io, cluster: StackCluster): Promise<Status> {
  const seen = await observe(io, cluster);
  const parts = Object.entries(seen).filter(([key]) => key !== "unseen");
  return {
    ...(Object.fromEntries(parts) as Omit<Observation, "unseen">),
    failuresTolerated: seen.etcd && failuresTolerated(seen.etcd),
    problems: problemsOf(cluster, seen, new Date()),
  };
}

function section(title: string, rows: string[][] | undefined): string[] {
  if (!rows?.length) return [];
  return [title, ...aligned(rows, 2).map((line) => `  ${printable(line)}`), ""];
}

function memberRow({ name, address, healthy, learner, leader, bytes }: Member): string[] {
  const state = learner ? "learner" : !healthy ? "silent" : leader ? "leader" : "follower";
  return [name, address, state, bytes === undefined ? "" : `${(bytes / 2 ** 20).toFixed(1)} MiB`];
}

export function describeStatus(status: Status): string {
  const { nodes, etcd, eventsEtcd, apiServers, certificates, lastBackup, network, pendingPods, problems } = status;
  const spare = status.failuresTolerated ?? -1;
  return [
    ...section(
      "Nodes",
      nodes?.map(({ name, version = "", address = "", ready, cordoned }) => [
        name,
        address,
        version,
        (ready ? "Ready" : "not Ready") + (cordoned ? ", cordoned" : ""),
      ]),
    ),
    ...section("Patches", status.machines?.map(patchesRow)),
    ...section(
      spare < 0 ? "etcd has no quorum" : `etcd can take ${plural(spare, "more failure")}`,
      etcd?.map(memberRow),
    ),
    ...section("Events etcd", eventsEtcd?.map(memberRow)),
    ...section(
      "API servers, and the names that they serve",
      apiServers?.map(({ name, trouble, sans }) => [name, trouble ? "not ready" : sans.join(" ")]),
    ),
    ...section(
      "Certificates end",
      certificates.map(({ name, expires }) => [name, expires]),
    ),
    ...section("Network", network && [[network.what]]),
    ...section("Last backup", lastBackup && [[lastBackup.address, `${lastBackup.ageMinutes} min ago`]]),
    ...section(
      "Pending pods",
      pendingPods?.map(({ name, reason }) => [name, reason]),
    ),
    problems.length > 0 ? "Problems" : "No problems.",
    ...problems.map(({ what, fix }) => `  - ${printable(what)}\n    ${printable(fix)}`),
  ].join("\n");
}
