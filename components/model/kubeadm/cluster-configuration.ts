// The kubeadm documents that are the same on every control plane.
import { posix } from "node:path";
import { apiPort } from "../api-port";
import { healthPath, shutdownGraceSeconds } from "../health";
import { envList, proxyEnvironment } from "../host";
import type { ExtraArgs } from "../program-settings";
import type { Spec } from "../settings";
import { issuerFlag, mergedArguments } from "./arguments";
import { type ApiServerPart, auditOf } from "./audit";
import { authenticatorOf } from "./authenticator";
import { dnsSpread } from "./coredns";
import { encryptionFile, signingCaFile } from "./keyring";
import { hasOwnCertificate } from "./kubelet";
import { oidcOf } from "./oidc";
import { lifetimeMinutes } from "./renewal";
import { toYaml } from "./yaml";

export const kubeadmApi = "kubeadm.k8s.io/v1beta4";
export const patchesFolder = "/etc/kubernetes/patches";
export const etcdPorts = { peer: 2380, client: 2379, metrics: 2381 };
export const eventsPorts = { peer: 2382, client: 2383, metrics: 2384 };

/**
 * kubeadm 1.33 and 1.34 sort arguments by name and then by value, but the first issuer is the one that signs. The API server
 * reads `_` as `-`, and `_` sorts later.
 */
const spelling = (name: string, index: number): string =>
  name === issuerFlag && index > 0 ? name.replaceAll("-", "_") : name;

/** kubeadm's form for command-line flags. The user's take the place of ours. */
export function extraArgs(flags: Record<string, string>, users: ExtraArgs = {}): { name: string; value: string }[] {
  // In a pod's command, Kubernetes expands $(NAME) and reads $$ as $.
  const literal = Object.entries(users).map(
    ([name, values]) => [name, values.map((value) => value.split("$").join("$$"))] as const,
  );
  const merged = { ...flags, ...Object.fromEntries(literal) };
  return Object.entries(merged).flatMap(([name, values]) =>
    [values].flat().map((value, index) => ({ name: spelling(name, index), value })),
  );
}

/** The security groups keep all but the cluster's nodes away from the ports of metrics. */
const everyAddress = "0.0.0.0";

export const kubeletCaFlag = "kubelet-certificate-authority";
export const proxyMetricsAddress = `${everyAddress}:10249`;

/** A port of metrics serves those and health checks, and none of the data. */
export const metricsUrl = ({ metrics }: typeof etcdPorts): string => `http://${everyAddress}:${metrics}`;

export const quotaBytes = ({ controlPlane }: Spec): number => Math.round(controlPlane.etcd.quotaGb * 2 ** 30);

export function etcdFlags(quota: number): Record<string, string> {
  return { "quota-backend-bytes": String(quota), "listen-metrics-urls": metricsUrl(etcdPorts) };
}

/** The features that give the API servers a file of their own. */
export function apiServerParts(spec: Spec): ApiServerPart {
  const parts = [auditOf(spec), authenticatorOf(spec), oidcOf(spec)];
  return {
    flags: Object.fromEntries(parts.flatMap(({ flags }) => Object.entries(flags))),
    volumes: parts.flatMap(({ volumes }) => volumes),
    files: Object.fromEntries(parts.flatMap(({ files }) => Object.entries(files))),
  };
}

export function clusterConfiguration(
  spec: Spec,
  endpointHost: string,
  certSans: string[],
  verifyKubelets = ![spec.controlPlane, ...Object.values(spec.workers)].some(hasOwnCertificate),
): string {
  const encryptionFolder = posix.dirname(encryptionFile);
  const events = { "etcd-servers-overrides": `/events#https://127.0.0.1:${eventsPorts.client}` };
  const lifetime = `${lifetimeMinutes(spec)}m`;
  const [apiServer, controllerManager, scheduler] = (["apiServer", "controllerManager", "scheduler"] as const).map(
    (program) => mergedArguments(spec, program),
  );
  const parts = apiServerParts(spec);
  const signing = { "cluster-signing-duration": lifetime, "cluster-signing-cert-file": signingCaFile };
  return toYaml({
    apiVersion: kubeadmApi,
    kind: "ClusterConfiguration",
    kubernetesVersion: `v${spec.kubernetesVersion}`,
    controlPlaneEndpoint: `${endpointHost}:${apiPort}`,
    networking: { podSubnet: spec.network.podCidr, serviceSubnet: spec.network.serviceCidr },
    certificateValidityPeriod: lifetime,
    etcd: { local: { extraArgs: extraArgs(etcdFlags(quotaBytes(spec))) } },
    controllerManager: {
      // The kubelets ask it for their certificates.
      extraArgs: extraArgs({ ...signing, "bind-address": everyAddress }, controllerManager),
    },
    scheduler: { extraArgs: extraArgs({ "bind-address": everyAddress }, scheduler) },
    apiServer: {
      certSANs: certSans,
      extraArgs: extraArgs(
        {
          "encryption-provider-config": encryptionFile,
          "shutdown-delay-duration": `${spec.api.shutdownDelaySeconds}s`,
          // Otherwise open watches keep a stopping server alive until the kubelet kills it.
          "shutdown-send-retry-after": "true",
          ...(spec.controlPlane.eventsEtcd ? events : {}),
          ...(verifyKubelets && { [kubeletCaFlag]: "/etc/kubernetes/pki/ca.crt" }),
          ...parts.flags,
        },
        apiServer,
      ),
      extraVolumes: [
        { name: "encryption", hostPath: encryptionFolder, mountPath: encryptionFolder, readOnly: true },
        ...parts.volumes,
      ],
      // It fetches the identity provider's keys.
      extraEnvs: spec.proxy && spec.api.oidc && envList(proxyEnvironment(spec, [endpointHost])),
    },
  });
}

/** kubeadm's patches, by path. */
export function patches({ api }: Spec): Record<string, string> {
  const probe = (check: "livez" | "readyz"): object => ({ httpGet: { path: healthPath(check) } });
  const container = {
    name: "kube-apiserver",
    startupProbe: probe("livez"),
    livenessProbe: probe("livez"),
    readinessProbe: probe("readyz"),
  };
  const spec = {
    containers: [container],
    terminationGracePeriodSeconds: shutdownGraceSeconds(api.shutdownDelaySeconds),
  };
  return {
    [`${patchesFolder}/kube-apiserver+strategic.yaml`]: toYaml({ spec }),
    [`${patchesFolder}/corednsdeployment+strategic.yaml`]: toYaml({ spec: dnsSpread }),
  };
}

/** For `kubeadm init`, which puts it in kube-proxy's ConfigMap. */
export const proxyConfiguration = toYaml({
  apiVersion: "kubeproxy.config.k8s.io/v1alpha1",
  kind: "KubeProxyConfiguration",
  metricsBindAddress: proxyMetricsAddress,
});
