// The ClusterConfiguration that kubeadm keeps in the cluster. Joins and upgrades read that, and not our files.
import { parse } from "yaml";
import { kubeletCaFlag } from "../../../components/model/kubeadm/cluster-configuration";
import { Refusal } from "../../remote/errors";
import { type Kubernetes, systemPath } from "../../remote/kubernetes";

const path = `${systemPath}/configmaps/kubeadm-config`;

interface Configuration {
  kubernetesVersion: string;
  networking: { podSubnet: string; serviceSubnet: string };
}

export async function readConfiguration(api: Kubernetes): Promise<string> {
  const stored = await api.get<{ data: { ClusterConfiguration: string } }>(path);
  if (!stored) throw new Refusal("The ConfigMap kube-system/kubeadm-config is gone, and kubeadm cannot do without it.");
  return stored.data.ClusterConfiguration;
}

function fixedSettings(configuration: string): Record<string, string> {
  const { networking } = parse(configuration) as Configuration;
  return { "network.podCidr": networking.podSubnet, "network.serviceCidr": networking.serviceSubnet };
}

/** The preview checks the same against the record, which a first `up` that failed has not written. */
export async function checkFixedSettings(api: Kubernetes, wanted: string): Promise<void> {
  const asked = fixedSettings(wanted);
  const conflicts = Object.entries(fixedSettings(await readConfiguration(api)))
    .filter(([setting, running]) => asked[setting] !== running)
    .map(([setting, running]) => `${setting}: The cluster has ${running} and cannot change. Set it back to that.`);
  if (conflicts.length > 0) throw new Refusal(conflicts.join("\n"));
}

export function verifiesKubelets(configuration: string): boolean {
  return configuration.includes(kubeletCaFlag);
}

export function versionIn(configuration: string): string {
  return (parse(configuration) as Configuration).kubernetesVersion.replace(/^v/, "");
}

export async function publishConfiguration(api: Kubernetes, wanted: string): Promise<void> {
  await api.patch(path, { data: { ClusterConfiguration: wanted } });
}
