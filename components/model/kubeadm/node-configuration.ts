// The kubeadm documents for one machine.
import { apiPort } from "../api-port";
import { poolLabel, startupTaint } from "../scaling-names";
import type { WantedNode } from "../step-inputs";
import { extraArgs, kubeadmApi, patchesFolder } from "./cluster-configuration";
import { toYaml } from "./yaml";

export const discoveryFile = "/etc/kubernetes/discovery.conf";

/** Set by the kubelet, so that a Node of the stack has it from its first moment. */
export const slotLabel = "kubeadm-aws/slot";

/** Marks the tokens that steps make and delete. */
export const tokenDescription = "kubeadm-aws: for one machine of the stack";

// kubeadm puts this into the static pods' probes. If init, join and upgrade differed, `configure` would restart them.
const controlPlaneComponentHealthCheck = "8m";

type Registrant = Pick<
  WantedNode,
  "name" | "instanceId" | "instanceType" | "region" | "zone" | "advertiseIp" | "taints"
>;

function nodeRegistration(node: Registrant, ownLabel: string): object {
  const labels = [
    `topology.kubernetes.io/region=${node.region}`,
    `topology.kubernetes.io/zone=${node.zone}`,
    `node.kubernetes.io/instance-type=${node.instanceType}`,
    ownLabel,
  ];
  return {
    name: node.name,
    criSocket: "unix:///run/containerd/containerd.sock",
    // At registration, so that no pod lands before the taint does.
    taints: node.taints,
    kubeletExtraArgs: extraArgs({
      "node-ip": node.advertiseIp,
      "node-labels": labels.join(","),
      // It cannot be set later, and AWS's controllers find the instance by it.
      "provider-id": `aws:///${node.zone}/${node.instanceId}`,
    }),
  };
}

function localAPIEndpoint(node: WantedNode): object {
  return { advertiseAddress: node.advertiseIp, bindPort: apiPort };
}

export function initConfiguration(node: WantedNode): string {
  return toYaml({
    apiVersion: kubeadmApi,
    kind: "InitConfiguration",
    // kubeadm makes a token whether or not one is wanted.
    bootstrapTokens: [{ description: tokenDescription, ttl: "1m" }],
    localAPIEndpoint: localAPIEndpoint(node),
    nodeRegistration: nodeRegistration(node, `${slotLabel}=${node.slot}`),
    patches: { directory: patchesFolder },
    // Older patch releases go through the load balancer, which can take five minutes to forward to a new target.
    timeouts: { kubernetesAPICall: "8m", controlPlaneComponentHealthCheck },
  });
}

export function joinConfiguration(node: WantedNode, token: string): string {
  const controlPlane = {
    controlPlane: { localAPIEndpoint: localAPIEndpoint(node) },
    patches: { directory: patchesFolder },
    timeouts: { controlPlaneComponentHealthCheck },
  };
  return toYaml({
    apiVersion: kubeadmApi,
    kind: "JoinConfiguration",
    discovery: { file: { kubeConfigPath: discoveryFile }, tlsBootstrapToken: token },
    nodeRegistration: nodeRegistration(node, `${slotLabel}=${node.slot}`),
    ...(node.role === "control-plane" ? controlPlane : {}),
  });
}

/** For a machine of a scaling pool, which signs in by what the discovery file holds. */
export function selfJoinConfiguration(node: Omit<Registrant, "taints">, pool: string): string {
  return toYaml({
    apiVersion: kubeadmApi,
    kind: "JoinConfiguration",
    discovery: { file: { kubeConfigPath: discoveryFile } },
    nodeRegistration: nodeRegistration({ ...node, taints: [startupTaint] }, `${poolLabel}=${pool}`),
    // Short, since it tries again, and a roll waits to hear why it has failed.
    timeouts: { discovery: "1m", kubeletHealthCheck: "1m", tlsBootstrap: "3m" },
  });
}

export function upgradeConfiguration(version: string): string {
  const common = {
    // The nodes renew by themselves, and upgrade.sh has upgraded etcd by then.
    certificateRenewal: false,
    etcdUpgrade: false,
    patches: { directory: patchesFolder },
    // The step judges health. These two fail on a dead Node that is about to be retired, and on a full cluster.
    ignorePreflightErrors: ["ControlPlaneNodesReady", "CreateJob"],
  };
  return toYaml({
    apiVersion: kubeadmApi,
    kind: "UpgradeConfiguration",
    apply: { ...common, kubernetesVersion: `v${version}` },
    node: common,
    timeouts: { controlPlaneComponentHealthCheck },
  });
}
