import * as pulumi from "@pulumi/pulumi";
import type { ArgoCdCluster, RemoteManagement } from "./addons/remote-management";
import type { Foundation } from "./foundation";
import type { ControlPlane } from "./kubeadm/control-plane";
import type { Workers } from "./kubeadm/workers";
import { apiUrl } from "./model/kubeadm/kubeconfig";
import { encodeBundle } from "./model/recovery-bundle";
import type { WantedNode } from "./model/step-inputs";
import { peek } from "./peek";
import { loginUser } from "./resolve/images";

export interface NodeOutput {
  slot: string;
  nodeName: string;
  instanceId: string;
  zone: string;
  advertiseIp: string;
  privateIp: string;
  /** Only with `network.secondaryInterface`. */
  secondaryIp?: string;
  /** Empty with `network.topology: private`. */
  publicIp: string;
  /** Differs from the cluster's in a pool that has its own image. */
  sshUser?: string;
}

export interface OutputValues {
  /** Secret. An admin kubeconfig with a context for each way in; the current one works from where Pulumi runs. */
  kubeconfig: string;
  apiEndpoint: string;
  internalApiEndpoint: string;
  caCertificate: string;
  /** The UID of the `kube-system` namespace. It changes only if the cluster is built again. */
  clusterUid: string;
  /** The names and addresses that every API server's certificate carries. */
  certSans: string[];
  /** The address that each slot's node advertises. */
  advertiseIps: Record<string, string>;
  controlPlanes: NodeOutput[];
  workers: NodeOutput[];
  vpcId: string;
  /** In the order of the zones. */
  subnetIds: string[];
  securityGroupIds: { controlPlane: string; worker: string; internalApi: string; publicApi: string };
  /** Where the internet sees the nodes and their pods coming from. Unless they are NAT's, they change as machines do. */
  egressIps: string[];
  /** The stack's own, for routes to a VPN or a peer: the public one first. */
  routeTableIds: string[] | undefined;
  /** Empty without a bastion. */
  bastionIp: string | undefined;
  podCidr: string;
  serviceCidr: string;
  kubernetesVersion: string;
  sshUser: string;
  /** Secret. */
  sshPrivateKey: string;
  knownHosts: string;
  /** Secret. What another Argo CD needs in order to manage this cluster. Only with `argocd.remoteManagement`. */
  argocdCluster: ArgoCdCluster | undefined;
  /** Where the snapshots are. Only with `backups.enabled`. */
  backupBucket: string | undefined;
  /** Secret. The CAs and keys, with which a new stack can restore this cluster. */
  recoveryBundle: string | undefined;
}

export type ClusterOutputs = { readonly [Key in keyof OutputValues]: pulumi.Output<OutputValues[Key]> };

export interface Parts extends Foundation {
  controlPlane: ControlPlane;
  workers: Workers;
  remoteManagement?: RemoteManagement;
}

function publicIpOf({ publicIp, sshHost }: WantedNode): string {
  return publicIp ?? sshHost;
}

export function egressIps({ plan, network, controlPlane, workers }: Parts): pulumi.Output<string[]> {
  if (plan.spec.network.topology === "private") return pulumi.all(network.natIps);
  return pulumi
    .all([controlPlane.nodes, workers.nodes])
    .apply((lists) => lists.flat().flatMap((n) => publicIpOf(n) || []));
}

export function recoveryBundle({ pki: { keys, caExpires }, plan }: Foundation): pulumi.Output<string> {
  const { podCidr, serviceCidr } = plan.spec.network;
  return pulumi.secret({ keys, caExpires, podCidr, serviceCidr }).apply(encodeBundle);
}

/** Each output is derived alone, so that a secret or unknown value in one does not spread to the others. */
export function outputsOf(parts: Promise<Parts>): ClusterOutputs {
  const from = <Value>(read: (parts: Parts) => Value): pulumi.Output<pulumi.Unwrap<Value>> =>
    pulumi.output(parts.then(read));
  const nodes = from(({ controlPlane, workers }) => [controlPlane.nodes, workers.nodes]).apply((lists) => lists.flat());
  return {
    kubeconfig: pulumi.secret(from(({ controlPlane }) => controlPlane.kubeconfig)),
    apiEndpoint: from(({ controlPlane }) => controlPlane.apiEndpoint),
    internalApiEndpoint: from(({ internalApi }) => internalApi.dnsName).apply(apiUrl),
    caCertificate: from(({ pki }) => pki.caCertificate),
    clusterUid: from(({ controlPlane }) => controlPlane.clusterUid),
    certSans: from(({ controlPlane }) => controlPlane.certSans),
    advertiseIps: nodes.apply((all) => Object.fromEntries(all.map((node) => [node.slot, node.advertiseIp]))),
    controlPlanes: from(({ controlPlane }) => controlPlane.nodes).apply((all) => all.map(nodeOutput)),
    workers: from(({ workers }) => workers.nodes).apply((all) => all.map(nodeOutput)),
    vpcId: from(({ network }) => network.vpcId),
    subnetIds: from(({ network }) => [...network.subnetIds.values()]),
    securityGroupIds: from(({ firewall: { groupIds } }) => ({
      controlPlane: groupIds["control-plane"],
      worker: groupIds.worker,
      internalApi: groupIds["internal-api"],
      publicApi: groupIds["public-api"],
    })),
    egressIps: from(egressIps),
    routeTableIds: from(({ network }) => network.routeTableIds),
    bastionIp: from(({ bastion }) => bastion?.publicIp ?? ""),
    podCidr: from(({ plan }) => plan.spec.network.podCidr),
    serviceCidr: from(({ plan }) => plan.spec.network.serviceCidr),
    kubernetesVersion: from(({ plan }) => plan.spec.kubernetesVersion),
    sshUser: from(({ plan }) => loginUser(plan.spec.image)),
    sshPrivateKey: pulumi.secret(from(({ pki }) => pki.sshKey.privateKeyOpenssh)),
    knownHosts: pulumi.concat(
      nodes.apply((all) => all.map(knownHostsLine).join("")),
      from(({ bastion }) => (bastion ? pulumi.interpolate`${bastion.publicIp} ${bastion.hostKey}\n` : "")),
    ),
    argocdCluster: from(({ remoteManagement }) => remoteManagement?.argocdCluster),
    backupBucket: from(({ backups }) => backups?.bucket),
    recoveryBundle: pulumi.secret(from(recoveryBundle)),
  };
}

/** For a program to export: the outputs without those that are turned off, of which Pulumi would warn in every run. */
export async function stackOutputs(outputs: ClusterOutputs): Promise<Partial<ClusterOutputs>> {
  const entries = Object.entries<pulumi.Output<unknown>>(outputs);
  // One that a preview does not know yet stays.
  const off = await Promise.all(entries.map(([, output]) => peek(output.apply((value) => value === undefined))));
  return Object.fromEntries(entries.filter((_, i) => !off[i]));
}

function nodeOutput(node: WantedNode): NodeOutput {
  const { slot, name, instanceId, zone, advertiseIp, privateIp, secondary, sshUser } = node;
  const addresses = { advertiseIp, privateIp, ...(secondary && { secondaryIp: secondary.address }) };
  return { slot, nodeName: name, instanceId, zone, ...addresses, publicIp: publicIpOf(node), sshUser };
}

function knownHostsLine(node: WantedNode): string {
  return `${[publicIpOf(node), node.privateIp, node.secondary?.address].filter(Boolean).join(",")} ${node.hostKey}\n`;
}
