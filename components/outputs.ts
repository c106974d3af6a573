import * as pulumi from "@pulumi/pulumi";
import type { RemoteManagement } from "./addons/remote-management";
import type { Foundation } from "./foundation";
import type { ControlPlane } from "./kubeadm/control-plane";
import type { Workers } from "./kubeadm/workers";
import { apiUrl, oidcKubeconfig } from "./model/kubeadm/kubeconfig";
import { isOperatorKey, type OperatorKey } from "./model/outputs";
import { encodeBundle } from "./model/recovery-bundle";
import type { WantedNode } from "./model/step-inputs";
import { peek } from "./peek";
import { loginUser } from "./resolve/images";
import type { ClusterNode, OutputValues } from "./types";

/** Each output of a cluster, as an Output of its own. */
export type ClusterOutputs = { readonly [Key in keyof OutputValues]-?: pulumi.Output<OutputValues[Key]> };

export interface Parts extends Foundation {
  controlPlane: ControlPlane;
  workers: Workers;
  remoteManagement?: RemoteManagement;
  /** Once these are done, the cluster works and can be reached at every address in its outputs. */
  working: pulumi.Resource[];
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

export function recoveryBundle({ pki, plan }: Foundation): pulumi.Output<string> {
  const { podCidr, serviceCidr } = plan.spec.network;
  const { keys, caExpires, digest, keyring } = pki;
  return pulumi
    .secret({ keys, caExpires, digest, seeds: keyring.encryptionSeeds })
    .apply(({ digest, seeds, ...own }) => {
      const lineage = seeds.length > 1 ? { digest, encryptionSeeds: seeds } : undefined;
      return encodeBundle({ ...own, lineage, podCidr, serviceCidr });
    });
}

function signOnKubeconfig({ plan, pki, controlPlane }: Parts): pulumi.Output<string> | undefined {
  const { oidc } = plan.spec.api;
  const { clusterName, currentHost } = controlPlane;
  return (
    oidc &&
    pulumi.all([currentHost, pki.caCertificate]).apply(([host, ca]) => oidcKubeconfig(clusterName, host, ca, oidc))
  );
}

/** Each output is derived alone, so that a secret or unknown value in one does not spread to the others. */
export function outputsOf(parts: Promise<Parts>): ClusterOutputs {
  const from = <Value>(read: (parts: Parts) => Value): pulumi.Output<pulumi.Unwrap<Value>> =>
    pulumi.output(parts.then(read));
  const nodes = from(({ controlPlane, workers }) => [controlPlane.nodes, workers.nodes]).apply((lists) => lists.flat());
  return {
    kubeconfig: pulumi.secret(from(({ controlPlane }) => controlPlane.kubeconfig)),
    oidcKubeconfig: from(signOnKubeconfig),
    apiEndpoint: from(({ controlPlane }) => controlPlane.apiEndpoint),
    internalApiEndpoint: from(({ internalApi }) => internalApi.dnsName).apply(apiUrl),
    caCertificate: from(({ pki }) => pki.caCertificate),
    clusterUid: from(({ controlPlane }) => controlPlane.clusterUid),
    certSans: from(({ controlPlane }) => controlPlane.certSans),
    advertiseIps: nodes.apply((all) => Object.fromEntries(all.map((node) => [node.slot, node.advertiseIp]))),
    controlPlanes: from(({ controlPlane }) => controlPlane.nodes).apply((all) => all.map(nodeOutput)),
    workers: from(({ workers }) => workers.nodes).apply((all) => all.map(nodeOutput)),
    pools: from(({ workers }) => workers.pools),
    vpcId: from(({ network }) => network.vpcId),
    subnetIds: from(({ network }) => [...network.subnetIds.values()]),
    securityGroupIds: from(({ firewall: { groupIds } }) => ({
      controlPlane: groupIds["control-plane"],
      worker: groupIds.worker,
      internalApi: groupIds["internal-api"],
      publicApi: groupIds["public-api"],
    })),
    roleArns: from(({ controlPlane, workers }): Workers["roleArns"] => ({
      controlPlane: controlPlane.role.arn,
      ...workers.roleArns,
    })),
    serviceAccountIssuer: from(({ podIdentity }) => podIdentity?.issuer.url),
    issuerBucket: from(({ podIdentity }) => podIdentity?.issuer.bucket),
    oidcProviderArn: from(({ podIdentity }) => podIdentity?.issuer.providerArn),
    podRoleArns: from(({ podIdentity }) => podIdentity?.roleArns),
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

/** The same values, which now arrive only once the cluster works. What uses one is deleted before the cluster is. */
export function onceWorking<Values extends Record<string, pulumi.Output<unknown>>>(
  parts: Promise<Parts>,
  values: Values,
): Values {
  // By the URNs, which a preview knows even of a step that is going to run.
  const working = pulumi.output(parts.then(({ working }) => working.map(({ urn }) => urn)));
  return Object.fromEntries(Object.entries(values).map(([key, value]) => [key, working.apply(() => value)])) as Values;
}

/**
 * What a program should export. It leaves out the SSH key and the recovery bundle, which every stack that reads this one
 * would store, and the outputs that are turned off, of which Pulumi would warn in every run.
 *
 * @example
 * export = stackOutputs(cluster.outputs);
 */
export async function stackOutputs(outputs: ClusterOutputs): Promise<Partial<Omit<ClusterOutputs, OperatorKey>>> {
  const entries = Object.entries<pulumi.Output<unknown>>(outputs).filter(([key]) => !isOperatorKey(key));
  // One that a preview does not know yet stays.
  const off = await Promise.all(entries.map(([, output]) => peek(output.apply((value) => value === undefined))));
  return Object.fromEntries(entries.filter((_, i) => !off[i]));
}

function nodeOutput(node: WantedNode): ClusterNode {
  const { slot, name, instanceId, zone, advertiseIp, privateIp, secondary, sshUser } = node;
  const addresses = { advertiseIp, privateIp, ...(secondary && { secondaryIp: secondary.address }) };
  return { slot, nodeName: name, instanceId, zone, ...addresses, publicIp: publicIpOf(node), sshUser };
}

function knownHostsLine(node: WantedNode): string {
  return `${[publicIpOf(node), node.privateIp, node.secondary?.address].filter(Boolean).join(",")} ${node.hostKey}\n`;
}
