// Certificates that the machines did not renew by themselves.
import { bootstrapKubeconfig } from "../../../components/model/kubeadm/kubeconfig";
import type { WantedNode } from "../../../components/model/step-inputs";
import { all, reason } from "../../remote/errors";
import type { Kubernetes, Metadata } from "../../remote/kubernetes";
import { say } from "../../remote/log";
import { withToken } from "../cluster/tokens";
import { type ClusterConnection, sshSeconds } from "../connection";

/** A kubelet reports every ten seconds. */
const silenceMs = 30_000;

/**
 * Renews on all control planes at once what has expired, since those serve nobody and each needs the others for a
 * quorum. Returns the ones that are only due. Whether a machine that fails here matters is for the quorum to judge.
 */
export async function renewExpired(cluster: ClusterConnection, nodes: WantedNode[]): Promise<string[]> {
  const look = async (node: WantedNode): Promise<string[]> => {
    const result = await cluster.on(node, 0, (shell) => shell.run("renew", { when: "expired" })).catch(passOver);
    if (result === "renewed") say(`${node.name}: renewed its expired certificates`);
    return result === "due" ? [node.name] : [];
  };
  return (await all(nodes.map(look))).flat();
}

export async function renewDue(cluster: ClusterConnection, node: WantedNode): Promise<void> {
  say(`${node.name}: renewing its certificates`);
  await cluster.on(node, sshSeconds.running, (shell) => shell.run("renew", { when: "due" }));
}

/** By the kubelets' leases. A Node's condition stays as it was for as long as the control plane is down. */
export async function silentNodes(api: Kubernetes): Promise<Set<string>> {
  const path = "/apis/coordination.k8s.io/v1/namespaces/kube-node-lease/leases";
  const leases = await api.list<{ metadata: Metadata; spec: { renewTime?: string } }>(path);
  const silent = leases.filter(({ spec }) => api.clock.now() - Date.parse(spec.renewTime ?? "") > silenceMs);
  return new Set(silent.map(({ metadata }) => metadata.name));
}

/** Signs a silent worker in again if its certificate has expired. A broken worker blocks nothing. */
export async function renewKubelet(cluster: ClusterConnection, node: WantedNode): Promise<void> {
  const asked = cluster.on(node, 0, (shell) => shell.run("kubelet-certificate", {})).catch(passOver);
  if ((await Promise.race([asked, cluster.clock.pause(sshSeconds.running)])) !== "expired") return;
  say(`${node.name}: renewing its kubelet's expired certificate`);
  const { hosts, admin } = cluster.access;
  await withToken(cluster.api, node.role, (token) => {
    const bootstrap = bootstrapKubeconfig(hosts.internal, admin.ca, token);
    return cluster.on(node, sshSeconds.running, (shell) => shell.run("kubelet-certificate", { bootstrap }));
  }).catch((error: unknown) => say(`${reason(error)}\nReplace it by raising slots.${node.slot}.generation.`));
}

function passOver(error: unknown): void {
  say(`Its certificates were not checked. ${reason(error)}`);
}
