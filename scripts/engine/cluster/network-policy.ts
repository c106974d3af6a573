// kube-router, as nothing but the enforcer of NetworkPolicies. It has no chart of its own.
import { localPorts } from "../../../components/model/local-ports";
import { enforcerName as name, type PolicySettings } from "../../../components/model/network-policy";
import { type Kubernetes, systemPath } from "../../remote/kubernetes";
import type { Reader } from "../../remote/replies";
import { probeLabel } from "../network/probe-objects";

const image = "docker.io/cloudnativelabs/kube-router:v2.11.1";
const rbac = "rbac.authorization.k8s.io";
const daemonSets = "/apis/apps/v1/namespaces/kube-system/daemonsets";
const labels = { "k8s-app": name };

const reading = (group: string, ...resources: string[]): object => ({
  apiGroups: [group],
  resources,
  verbs: ["get", "list", "watch"],
});

/** By collection, but for the DaemonSet. All have its name. */
const supporting: Record<string, object> = {
  [`${systemPath}/serviceaccounts`]: {},
  [`/apis/${rbac}/v1/clusterroles`]: {
    rules: [
      reading("", "namespaces", "nodes", "pods", "services"),
      reading("discovery.k8s.io", "endpointslices"),
      reading("networking.k8s.io", "networkpolicies"),
    ],
  },
  [`/apis/${rbac}/v1/clusterrolebindings`]: {
    roleRef: { apiGroup: rbac, kind: "ClusterRole", name },
    subjects: [{ kind: "ServiceAccount", namespace: "kube-system", name }],
  },
  // Policies add up, so the network test passes a default deny in kube-system.
  "/apis/networking.k8s.io/v1/namespaces/kube-system/networkpolicies": {
    spec: {
      podSelector: { matchExpressions: [{ key: probeLabel, operator: "Exists" }] },
      policyTypes: ["Ingress", "Egress"],
      ingress: [{}],
      egress: [{}],
    },
  },
};

function daemonSet({ serviceCidr, nodePorts }: PolicySettings): object {
  const httpGet = { host: "127.0.0.1", port: localPorts.enforcer.health, path: "/healthz" };
  const container = {
    name: "kube-router",
    image,
    args: [
      ...["--run-firewall=true", "--run-router=false", "--run-service-proxy=false", "--enable-cni=false"],
      `--service-cluster-ip-range=${serviceCidr}`,
      `--service-node-port-range=${nodePorts}`,
      `--health-addr=${httpGet.host}`,
    ],
    env: [{ name: "NODE_NAME", valueFrom: { fieldRef: { fieldPath: "spec.nodeName" } } }],
    // It requests nothing, like kube-proxy, so that it takes no pod's place on a full node.
    securityContext: { capabilities: { add: ["NET_ADMIN", "NET_RAW"] } },
    readinessProbe: { httpGet, periodSeconds: 5, timeoutSeconds: 5 },
    livenessProbe: { httpGet, initialDelaySeconds: 60, timeoutSeconds: 5, failureThreshold: 6 },
    volumeMounts: [{ name: "xtables-lock", mountPath: "/run/xtables.lock" }],
  };
  const spec = {
    serviceAccountName: name,
    hostNetwork: true,
    priorityClassName: "system-node-critical",
    tolerations: [{ operator: "Exists" }],
    containers: [container],
    volumes: [{ name: "xtables-lock", hostPath: { path: "/run/xtables.lock", type: "FileOrCreate" } }],
  };
  return {
    metadata: { name, labels },
    spec: { selector: { matchLabels: labels }, template: { metadata: { labels }, spec } },
  };
}

/** Only when the machines have noted it with their limits, by which each knows later that it has rules to drop. */
export async function putEnforcer(api: Kubernetes, settings: PolicySettings): Promise<void> {
  for (const [collection, fields] of Object.entries(supporting)) await api.put(collection, name, fields);
  await api.put(daemonSets, name, daemonSet(settings));
}

/** Before the machines drop its rules. */
export async function removeEnforcer(api: Kubernetes): Promise<void> {
  if (!(await api.get(`${systemPath}/serviceaccounts/${name}`))) return;
  // The account last, since it shows that there is something to remove.
  for (const collection of [daemonSets, ...Object.keys(supporting).reverse()])
    await api.delete(`${collection}/${name}`);
}

export async function enforcerDrift(read: Reader): Promise<string[]> {
  const found = await Promise.all([daemonSets, ...Object.keys(supporting)].map((at) => read(`${at}/${name}`)));
  return found.every(Boolean) ? [] : [`${name}, which enforces NetworkPolicies, is not installed in full.`];
}
