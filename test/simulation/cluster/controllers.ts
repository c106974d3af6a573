// What kubelets, flannel and the controller manager do by themselves, once each round.
import { enforcerName } from "../../../components/model/network-policy";
import { startupTaint } from "../../../components/model/scaling-names";
import { admitsNode, conditionOf, isReady, webhookRefuses } from "./api";
import type { Machine } from "./machine";
import { daemonPod, fixedInterface, flannelPrefix, revisionLabel, rollFlannel, startPod } from "./network";
import { keyOf, type Store } from "./store";
import type { World } from "./world";

const silenceSeconds = 50;
const orphanSeconds = 40;
const tolerationSeconds = 300;

/** Each has two replicas, unless the store has it with another number. */
export const deployments = [
  { namespace: "kube-system", labels: { "k8s-app": "kube-dns" }, onControlPlanes: true },
  { namespace: "default", labels: { "k8s-app": "web" }, onControlPlanes: false },
];

export function runControllers(world: World): void {
  for (const machine of world.machines) {
    const { apiServer, etcd } = machine;
    const works = (process) => process?.cluster.serves(process.member);
    if (apiServer && !apiServer.started) {
      apiServer.started = works(etcd.main) && (!apiServer.configuration.eventsEtcd || works(etcd.events));
    }
  }
  const store = world.served;
  // A controller manager that starts gives every Node its time again.
  if (!store) return void (world.lastOutage = world.clock.now);
  for (const machine of world.machines) {
    // A control plane's kubelet knows only its own API server.
    const reports = machine.role === "worker" ? machine.connected : machine.serves === store;
    const known = !world.rotates || machine.labels || world.signer.keys.trusts.includes(machine.certificate);
    if (reports && known && machine.kubelet?.running) runKubelet(world, store, machine);
  }
  watchNodes(world, store);
  runDeployments(world, store);
  rollFlannel(store);
}

function setReadiness(world: World, store: Store, name: string, status: string, more = {}): void {
  const others = store.get("nodes", name).status?.conditions.filter(({ type }) => type !== "Ready") ?? [];
  const ready = { type: "Ready", status, lastTransitionTime: String(world.clock.now) };
  store.put("nodes", name, { status: { conditions: [ready, ...others], ...more } });
}

function runKubelet(world: World, store: Store, machine: Machine): void {
  const { name, kubelet } = machine;
  const admitted = () => (machine.labels || admitsNode(store, name)) && !webhookRefuses(store);
  if (!kubelet.registered && !store.get("nodes", name) && admitted()) {
    const labels = machine.labels ?? { "kubeadm-aws/slot": machine.slot };
    const spec = { podCIDR: `10.244.${world.nextNumber() % 256}.0/24`, taints: kubelet.taints };
    store.put("nodes", name, {
      metadata: { labels, creationTimestamp: new Date(world.clock.now * 1000).toISOString() },
      spec,
      status: { conditions: [] },
    });
  }
  const node = store.get("nodes", name);
  if (!node) return;
  kubelet.registered = true;
  machine.lastBeat = world.clock.now;
  const { nodeInfo, addresses } = node.status;
  if (!isReady(node) || nodeInfo.kubeletVersion !== kubelet.version || addresses[0].address !== kubelet.address) {
    return setReadiness(world, store, name, "True", {
      nodeInfo: { kubeletVersion: kubelet.version },
      addresses: [{ type: "InternalIP", address: kubelet.address }],
    });
  }
  runFlannel(store, machine, node);
  daemonPod(store, "kube-proxy", name);
  runEnforcer(store, name);
  if (machine.role === "control-plane") mirrorPods(store, machine);
}

function runEnforcer(store: Store, node: string): void {
  if (!store.get("daemonsets", `kube-system/${enforcerName}`))
    return store.delete("pods", `kube-system/${enforcerName}-${node}`);
  daemonPod(store, enforcerName, node);
}

/** It reads the Node's range and annotation only when it starts. */
function runFlannel(store: Store, machine: Machine, node): void {
  const pod = daemonPod(store, "flannel", machine.name);
  if (!pod?.runs || machine.flannel === pod.metadata.uid) return;
  machine.flannel = pod.metadata.uid;
  machine.subnet = node.spec.podCIDR;
  const told = node.metadata.annotations?.[`${flannelPrefix}/node-public-ip`];
  const address = told && pod.metadata.labels[revisionLabel] !== fixedInterface ? told : machine.privateIp;
  const conditions = [node.status.conditions[0], { type: "NetworkUnavailable", status: "False" }];
  const annotations = { [`${flannelPrefix}/public-ip`]: address };
  store.put("nodes", machine.name, { metadata: { annotations }, status: { conditions } });
}

function mirrorPods(store: Store, { name, etcd, apiServer, kubelet }: Machine): void {
  const images = {
    etcd: etcd.main && "etcd",
    "etcd-events": etcd.events && "etcd",
    "kube-apiserver": apiServer && `kube-apiserver:v${apiServer.configuration.kubernetesVersion}`,
  };
  for (const [component, image] of Object.entries(images)) {
    const key = `kube-system/${component}-${name}`;
    const [pod, endpoint] = [store.get("pods", key), `${kubelet.address}:`];
    if (!image) store.delete("pods", key);
    else if (pod?.spec.containers[0].image !== image || pod.metadata.annotations.endpoint !== endpoint) {
      const metadata = { labels: { component }, annotations: { endpoint }, ownerReferences: [{ kind: "Node" }] };
      store.put("pods", key, { metadata, spec: { nodeName: name, containers: [{ image }] }, status: {} });
    }
  }
}

function watchNodes(world: World, store: Store): void {
  const silence = (name: string) => world.clock.now - Math.max(world.named(name)?.lastBeat ?? 0, world.lastOutage);
  for (const node of store.list("nodes")) {
    const { name } = node.metadata;
    if (isReady(node) && silence(name) > silenceSeconds) setReadiness(world, store, name, "Unknown");
  }
  for (const pod of store.list("pods")) {
    const { metadata, spec } = pod;
    if (!spec.nodeName) continue;
    const node = store.get("nodes", spec.nodeName);
    const machine = world.named(spec.nodeName);
    const replicated = metadata.ownerReferences?.[0].kind === "ReplicaSet";
    if (machine && replicated) machine.bridge ??= machine.subnet;
    if (pod.status.phase === "Pending") startPod(world, store, pod);
    if (node ? metadata.deletionTimestamp && silence(spec.nodeName) === 0 : silence(spec.nodeName) > orphanSeconds)
      store.delete("pods", keyOf(pod));
    else if (replicated && !metadata.deletionTimestamp && silence(spec.nodeName) > tolerationSeconds) {
      store.put("pods", keyOf(pod), { metadata: { deletionTimestamp: "now" } });
    }
  }
}

function runDeployments(world: World, store: Store): void {
  const all = store.list("pods");
  for (const { namespace, labels, onControlPlanes } of deployments) {
    const app = labels["k8s-app"];
    const pods = all.filter(({ metadata }) => metadata.labels["k8s-app"] === app && !metadata.deletionTimestamp);
    if (pods.length < (store.get("deployments", `${namespace}/${app}`)?.spec.replicas ?? 2)) {
      const metadata = { labels, ownerReferences: [{ kind: "ReplicaSet", controller: true }] };
      pods.push(
        store.put("pods", `${namespace}/${app}-${world.nextNumber()}`, {
          metadata,
          spec: {},
          status: { phase: "Pending" },
        }),
      );
    }
    for (const pod of pods.filter(({ spec }) => !spec.nodeName)) {
      const open = (node) =>
        isReady(node) &&
        conditionOf(node, "NetworkUnavailable") &&
        !node.spec.unschedulable &&
        !node.spec.taints?.some(({ key }) => key === startupTaint.key);
      const suits = ({ metadata }) => onControlPlanes || !metadata.name.startsWith("control-plane");
      const node = world.random.pick(store.list("nodes").filter(open).filter(suits));
      if (node) store.put("pods", keyOf(pod), { spec: { nodeName: node.metadata.name }, status: { phase: "Running" } });
    }
  }
}
