// flannel's and kube-proxy's DaemonSets, and which pod reaches which.
import { enforcerName } from "../../../components/model/network-policy";
import { isReady } from "./api";
import type { Machine } from "./machine";
import { keyOf, type Store } from "./store";
import type { World } from "./world";

export const flannelPrefix = "flannel.alpha.coreos.com";
export const revisionLabel = "controller-revision-hash";

/** The name of a template whose image does not exist. */
export const brokenImage = "broken";
/** And of one whose `--iface` is the first interface. */
export const fixedInterface = "iface";

const daemons = {
  flannel: { namespace: "kube-flannel", labels: { app: "flannel" } },
  "kube-proxy": { namespace: "kube-system", labels: { "k8s-app": "kube-proxy" } },
  [enforcerName]: { namespace: "kube-system", labels: { "k8s-app": enforcerName } },
};
type Daemon = keyof typeof daemons;

const ready = (status: boolean) => [{ type: "Ready", status: status ? "True" : "False" }];
const podKey = (daemon: Daemon, node: string) => `${daemons[daemon].namespace}/${daemon}-${node}`;
const setKey = (daemon: Daemon) => `${daemons[daemon].namespace}/${daemon}`;

/** As Helm or kubeadm does. */
export function installDaemon(store: Store, daemon: Daemon, template: string, spec = {}): void {
  const { labels } = daemons[daemon];
  const annotations = { "deprecated.daemonset.template.generation": template };
  store.put("daemonsets", setKey(daemon), { metadata: { labels, annotations }, template, spec, status: {} });
  addRevision(store, daemon, template);
}

/** Also for a template that has not changed, when a newer Kubernetes writes it down differently. */
export function addRevision(store: Store, daemon: Daemon, hash: string): void {
  const key = `${setKey(daemon)}-${hash}`;
  const labels = { ...daemons[daemon].labels, [revisionLabel]: hash };
  const { metadata } = store.put("controllerrevisions", key, { metadata: { labels } });
  store.put("controllerrevisions", key, { revision: metadata.resourceVersion });
}

/** Gives the daemon's pod on a Node, which is made if there is none. */
export function daemonPod(store: Store, daemon: Daemon, nodeName: string) {
  const [pod, set] = [store.get("pods", podKey(daemon, nodeName)), store.get("daemonsets", setKey(daemon))];
  if (pod || !set) return pod;
  const labels = { ...daemons[daemon].labels, [revisionLabel]: set.template, "pod-template-generation": set.template };
  const runs = set.template !== brokenImage;
  const containerStatuses = runs ? [] : [{ state: { waiting: { reason: "ImagePullBackOff" } } }];
  return store.put("pods", podKey(daemon, nodeName), {
    metadata: { labels, ownerReferences: [{ kind: "DaemonSet", controller: true }] },
    spec: { nodeName },
    status: { conditions: ready(runs), containerStatuses },
    runs,
  });
}

/** One pod at a time, and none while any Node lacks a working one. An old pod that does not work always goes. */
export function rollFlannel(store: Store): void {
  const set = store.get("daemonsets", setKey("flannel"));
  if (!set) return;
  const pods = store
    .list("nodes")
    .map((node) => ({ node, pod: store.get("pods", podKey("flannel", node.metadata.name)) }));
  const unavailable = pods.filter(({ node, pod }) => !isReady(node) || !pod?.runs || pod.metadata.deletionTimestamp);
  if (set.status.numberUnavailable !== unavailable.length)
    store.put("daemonsets", keyOf(set), { status: { numberUnavailable: unavailable.length } });
  const isOld = ({ pod }) =>
    pod && !pod.metadata.deletionTimestamp && pod.metadata.labels[revisionLabel] !== set.template;
  const due = unavailable.length > 0 ? unavailable.filter(isOld) : pods.filter(isOld).slice(0, 1);
  for (const { pod } of due) store.put("pods", keyOf(pod), { metadata: { deletionTimestamp: "now" } });
}

/** A pod that was bound to its Node by name. */
export function startPod(world: World, store: Store, pod): void {
  const machine = world.named(pod.spec.nodeName);
  if (!machine?.connected || !machine.kubelet?.running || !store.get("nodes", machine.name)) return;
  if (machine.full) return void store.put("pods", keyOf(pod), { status: { phase: "Failed", reason: "OutOfpods" } });
  // The plugin refuses a bridge that is in another range.
  if (!machine.subnet || (machine.bridge ??= machine.subnet) !== machine.subnet) return;
  const podIP = `pod-${pod.metadata.uid}`;
  store.put("pods", keyOf(pod), { status: { phase: "Running", podIP, conditions: ready(true) } });
}

/** Whether the other nodes' tunnels lead to this machine's pods. */
export function isRouted(store: Store, machine?: Machine): boolean {
  const node = machine?.connected && !machine.dropsPackets && store.get("nodes", machine.name);
  if (!node || machine.bridge !== node.spec.podCIDR) return false;
  const tunnel = node.metadata.annotations?.[`${flannelPrefix}/public-ip`];
  return tunnel === machine.privateIp || (machine.hasSecond && tunnel === machine.secondIp);
}

/** Pods whose tokens the API servers all refuse learn of nothing new. */
const isLockedOut = ({ machines }: World): boolean =>
  machines.every(({ serves, apiServer }) => !serves || apiServer.configuration.otherIssuer);

export const hasBrokenFlannel = ({ served }: World): boolean =>
  served?.get("daemonsets", setKey("flannel")).template === brokenImage;

export const isBroken = (world: World): boolean => hasBrokenFlannel(world) || (world.served && isLockedOut(world));

export function runProbe(world: World, machine: Machine, order): string {
  if (order.action === "image") return "coredns";
  const store = world.served;
  const pods = store?.list("pods").filter(({ status }) => status.phase === "Running") ?? [];
  if (!pods.some(({ status }) => status.podIP === order.from)) throw new Error("No test pod has that address here.");
  const reaches = ({ spec }) =>
    spec.nodeName === machine.name || (isRouted(store, machine) && isRouted(store, world.named(spec.nodeName)));
  const reachable = pods.filter(reaches);
  const { spec } = store.get("services", `kube-system/${order.name}`) ?? {};
  const has = (selector: object) =>
    reachable.some(({ metadata }) => Object.entries(selector).every(([key, value]) => metadata.labels[key] === value));
  const serves = spec && !isLockedOut(world);
  return JSON.stringify({
    reached: [...reachable.map(({ status }) => status.podIP), serves && has(spec.selector) && spec.clusterIP],
    resolved: serves && has({ "k8s-app": "kube-dns" }) ? spec.clusterIP : "",
  });
}
