// Gives etcd the stack's quota.
import { healthPath } from "../../../components/model/health";
import { etcdFlags, eventsPorts, metricsUrl } from "../../../components/model/kubeadm/cluster-configuration";
import { machineNamed } from "../../../components/model/machine-names";
import type { ControlPlaneInput, WantedNode } from "../../../components/model/step-inputs";
import { Refusal } from "../../remote/errors";
import { say } from "../../remote/log";
import { type ClusterConnection, sshSeconds } from "../connection";
import { reclaim } from "./reclaim";

/** Restarts the member only if its flags differ. */
export async function setEtcdFlags(
  cluster: ClusterConnection,
  node: WantedNode,
  { etcdQuotaBytes }: ControlPlaneInput,
  gently = true,
): Promise<void> {
  say(`${node.name}: applying its etcd's settings`);
  const flags = { flags: etcdFlags(etcdQuotaBytes), eventsMetricsUrl: metricsUrl(eventsPorts) };
  const serving = { advertiseIp: node.advertiseIp, readyPath: healthPath("readyz") };
  await cluster.on(node, sshSeconds.running, (shell) => shell.run("etcd-settings", { ...flags, ...serving, gently }));
}

/** Comes before the ledger, which a full etcd would not let a step write. */
export async function relieveFullEtcd(cluster: ClusterConnection, input: ControlPlaneInput): Promise<void> {
  const etcd = cluster.etcd("main", []);
  // If etcd does not answer, what follows says why.
  if ((await etcd.fullMembers().catch(() => [])).length === 0) return;
  say("etcd has reached its quota, and takes no writes");
  const healthy = (await etcd.observe()).filter((member) => member.healthy).map(({ name }) => name);
  const nodes = input.controlPlanes.filter(({ name }) => healthy.includes(name));
  if (nodes.length < healthy.length) {
    throw new Refusal("No control plane can leave while etcd is full. Take that out of the edit, and run `pulumi up`.");
  }
  for (const node of nodes) await setEtcdFlags(cluster, node, input, false);
  await reclaim(etcd, input.etcdQuotaBytes, (name, order) =>
    cluster.on(machineNamed(nodes, name), sshSeconds.running, (shell) => shell.run("reclaim", order)),
  );
}
