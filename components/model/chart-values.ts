// The Helm values that the add-ons are given.
import { bundleMount, bundleVolume, envList, proxyEnvironment } from "./host";
import type { Spec } from "./settings";
import { isMap } from "./tidy";

export type Values = Record<string, unknown>;

export function flannelValues(spec: Spec): Values {
  return {
    podCidr: spec.network.podCidr,
    // With masquerading, pods reach the VPC and its peers from their node's address, which those can route back to.
    flannel: { backend: "vxlan", args: ["--ip-masq", "--kube-subnet-mgr"] },
  };
}

/** Argo CD's parts call each other by these short names. */
const argocdServices = ["server", "repo-server", "dex-server", "commit-server"].map((part) => `argocd-${part}`);

function argocdWayOut(spec: Spec): Values {
  const trust = { volumes: [bundleVolume], volumeMounts: [bundleMount] };
  const extra = { extraVolumes: [bundleVolume], extraVolumeMounts: [bundleMount] };
  const parts = { repoServer: trust, server: trust, dex: trust, applicationSet: extra, notifications: extra };
  return {
    ...(spec.proxy && { global: { env: envList(proxyEnvironment(spec, argocdServices)) } }),
    ...(spec.trustedCertificates.length > 0 && parts),
  };
}

export function argocdValues(spec: Spec): Values {
  const { argocd } = spec;
  const knownHosts = argocd.rootApp?.knownHosts;
  const highlyAvailable = {
    // Its three proxies keep apart, so on three nodes a fourth would never start and the rollout never end.
    "redis-ha": {
      enabled: true,
      haproxy: { deploymentStrategy: { rollingUpdate: { maxSurge: 0, maxUnavailable: 1 } } },
    },
    controller: { replicas: 1 },
    server: { replicas: 2 },
    repoServer: { replicas: 2 },
    applicationSet: { replicas: 2 },
  };
  return {
    // The names that the argocd command looks for.
    fullnameOverride: "argocd",
    ...(knownHosts ? { configs: { ssh: { extraHosts: knownHosts } } } : {}),
    // Dex does nothing until single sign-on is configured.
    ...mergeValues({ dex: { enabled: false }, ...(argocd.ha && highlyAvailable) }, argocdWayOut(spec)),
  };
}

/** The one key of values whose whole map is an Output that has not arrived. */
export const wholeMap = "kubeadm-aws/whole-map";

/** The Helm value at `keys`, or the secret or output that hides it. An empty one changes nothing. */
export function valueAt(value: unknown, [key, ...rest]: string[]): unknown {
  if (value === null || value === "" || (Array.isArray(value) && value.length === 0)) return undefined;
  if (!isMap(value) || value.__pulumiOutput) return value;
  if (wholeMap in value) return value[wholeMap];
  if (key !== undefined) return valueAt(value[key], rest);
  return Object.keys(value).length > 0 ? value : undefined;
}

/** As Helm does it: maps merge, and anything else replaces. */
export function mergeValues(base: Values, over: Values): Values {
  const merged = Object.entries(over).map(([key, value]): [string, unknown] => {
    const under = base[key];
    return [key, isMap(under) && isMap(value) ? mergeValues(under, value) : value];
  });
  return { ...base, ...Object.fromEntries(merged) };
}
