// The step that installs kube-router, tunes CoreDNS and kube-proxy, has the API servers verify kubelets,
// and sets up sign-on and the roles of pods.
import pLimit from "p-limit";
import { parseDocument } from "yaml";
import { proxyMetricsAddress } from "../../../components/model/kubeadm/cluster-configuration";
import { dnsSpread } from "../../../components/model/kubeadm/coredns";
import { poolOfNode } from "../../../components/model/machine-names";
import type { SystemInput } from "../../../components/model/step-inputs";
import type { Io } from "../../remote/io";
import { type Kubernetes, type Metadata, systemPath } from "../../remote/kubernetes";
import { say } from "../../remote/log";
import { retry } from "../../remote/retry";
import { withIssuerOf } from "../cluster/issuer";
import { readConfiguration, verifiesKubelets } from "../cluster/kubeadm-config";
import { putEnforcer } from "../cluster/network-policy";
import { internalIp, isDead, type KubeNode, listNodes } from "../cluster/node-status";
import { restartWorkload } from "../cluster/pods";
import { ClusterConnection, sshSeconds } from "../connection";
import { convergeControlPlane } from "../control-plane/control-plane";
import { type Act, reconcile } from "../reconcile";
import { withLedger } from "../recovery";
import { bindAdmins, outdatedClass, readAdmins, replaceClass } from "./objects";
import { planSystem, type SystemAction, type SystemState } from "./plan";
import { hasPodIdentity, installPodIdentity, removePodIdentity } from "./pod-identity";

const apps = "/apis/apps/v1/namespaces/kube-system";
const dnsPath = `${apps}/deployments/coredns`;
const kubeletPort = 10250;

/** On kube-proxy's ConfigMap, until its pods have been told to read that again. */
const restartDue = "kubeadm-aws/restart-due";

interface Deployment {
  spec: { replicas: number; template: { spec: { topologySpreadConstraints?: object[] } } };
}

/** A YAML document in a ConfigMap. */
interface Stored {
  path: string;
  key: string;
}

const proxyConfig: Stored = { path: `${systemPath}/configmaps/kube-proxy`, key: "config.conf" };
const kubeletConfig: Stored = { path: `${systemPath}/configmaps/kubelet-config`, key: "kubelet" };

async function read(
  api: Kubernetes,
  { path, key }: Stored,
): Promise<{ metadata: Metadata; document: ReturnType<typeof parseDocument> } | undefined> {
  const { metadata, data } = (await api.get<{ metadata: Metadata; data?: Record<string, string> }>(path)) ?? {};
  return metadata && data?.[key] ? { metadata, document: parseDocument(data[key]) } : undefined;
}

async function set(api: Kubernetes, stored: Stored, field: string, value: unknown, metadata = {}): Promise<void> {
  const document = (await read(api, stored))?.document;
  document?.set(field, value);
  await api.patch(stored.path, { metadata, data: { [stored.key]: document?.toString() } });
}

async function look(api: Kubernetes, input: SystemInput): Promise<SystemState> {
  const [dns, proxy, kubelet, configuration, podIdentity, adminGroups, oldClass] = await Promise.all([
    api.get<Deployment>(dnsPath),
    read(api, proxyConfig),
    read(api, kubeletConfig),
    readConfiguration(api),
    hasPodIdentity(api.read),
    readAdmins(api),
    outdatedClass(api, input.volumeParameters),
  ]);
  return {
    dns: dns && { replicas: dns.spec.replicas, spread: dns.spec.template.spec.topologySpreadConstraints !== undefined },
    proxy: proxy && {
      metricsAddress: String(proxy.document.get("metricsBindAddress") ?? ""),
      restartDue: proxy.metadata.annotations?.[restartDue] !== undefined,
    },
    sharesCertificates: kubelet && kubelet.document.get("serverTLSBootstrap") === true,
    verifiesKubelets: verifiesKubelets(configuration),
    issuerWaits: withIssuerOf(configuration, input.clusterConfiguration) !== input.clusterConfiguration,
    podIdentity,
    adminGroups,
    outdatedClass: oldClass,
  };
}

/** Those of the live Nodes whose kubelets do not answer with a certificate from the cluster's CA. */
async function unverifiable({ api, jumpHost, access, clock }: ClusterConnection): Promise<string[]> {
  const limit = pLimit(25);
  const failing = (node: KubeNode): Promise<string[]> => {
    const kubelet = { address: internalIp(node) ?? "", port: kubeletPort, credentials: access.admin };
    return retry(clock, 15, () => jumpHost.call(kubelet, "GET", "/healthz")).then(
      () => [],
      () => [node.metadata.name],
    );
  };
  const live = [...(await listNodes(api)).values()].filter((node) => !isDead(node));
  return (await Promise.all(live.map((node) => limit(() => failing(node))))).flat();
}

function actionsOn(cluster: ClusterConnection, input: SystemInput): Record<SystemAction, Act<SystemState>> {
  const { api } = cluster;
  return {
    "enforce-policies": async () => input.policies && putEnforcer(api, input.policies),
    "tune-dns": (_, { dns }) => {
      const replicas = Math.max(dns?.replicas ?? 0, input.dnsReplicas);
      return api.patch(dnsPath, { spec: { replicas, ...(!dns?.spread && dnsSpread) } });
    },
    "open-proxy-metrics": () =>
      set(api, proxyConfig, "metricsBindAddress", proxyMetricsAddress, { annotations: { [restartDue]: "true" } }),
    async "restart-proxy"() {
      await restartWorkload(api, `${apps}/daemonsets/kube-proxy`);
      await api.patch(proxyConfig.path, { metadata: { annotations: { [restartDue]: null } } });
    },
    "share-certificates": () => set(api, kubeletConfig, "serverTLSBootstrap", true),
    "switch-issuer": () => convergeControlPlane(cluster.io, input, { issuer: true }),
    "install-pod-identity": async () => input.podIdentity && installPodIdentity(api, input.podIdentity),
    "remove-pod-identity": () => removePodIdentity(api),
    "bind-admins": () => bindAdmins(api, input.adminGroups ?? []),
    "replace-class": async (_, seen) =>
      seen.outdatedClass && replaceClass(api, seen.outdatedClass, input.volumeParameters),
    async "verify-kubelets"() {
      const waiting = await unverifiable(cluster);
      if (waiting.length === 0) return convergeControlPlane(cluster.io, input, { kubelets: true });
      const why = `The API servers do not verify kubelets yet, because of ${waiting.join(", ")}.`;
      // Had the step succeeded, no plain `up` would come back to this.
      if (waiting.some((name) => poolOfNode(name)))
        throw new Error(
          `${why} Run \`pulumi up\` again. If that fails too, raise the generation of the machine's slot or pool.`,
        );
      say(`${why} Join them again, and the next \`up\` that changes anything looks again.`);
    },
  };
}

export async function convergeSystem(io: Io, input: SystemInput): Promise<void> {
  const cluster = await ClusterConnection.open(io, input, sshSeconds.running, input.clusterUid);
  const wanted = {
    enforcePolicies: input.policies !== undefined,
    dnsReplicas: input.dnsReplicas,
    podIdentity: input.podIdentity !== undefined,
    adminGroups: input.adminGroups,
    verifyKubelets: verifiesKubelets(input.clusterConfiguration),
  };
  await withLedger(cluster, [], () =>
    reconcile<SystemState, SystemAction>({
      look: () => look(cluster.api, input),
      plan: (seen, history) => planSystem(wanted, seen, history),
      actions: actionsOn(cluster, input),
    }),
  );
}
