// What kubeadm and this program run on the nodes before any release.
import type { Spec } from "../../spec/settings";
import type { Release } from "./input/objects";

export const systemPath = "workers";
export const flannelPath = "flannel";

const controlPlaneRole = "node-role.kubernetes.io/control-plane";
const everywhere = { tolerations: [{ operator: "Exists" }] };
const asking = (cpu: string, memory = "0"): object => ({ resources: { requests: { cpu, memory } } });

function workload(kind: string, name: string, labels: object, spec: object, namespace = "kube-system"): object {
  const replicas = kind === "Deployment" ? 2 : undefined;
  const template = { metadata: { labels }, spec };
  return { apiVersion: "apps/v1", kind, metadata: { name, namespace }, spec: { replicas, template } };
}

/** A static pod is on every control plane, as a DaemonSet's would be. */
function staticPod(component: string, container: object): object {
  const spec = { ...everywhere, nodeSelector: { [controlPlaneRole]: "" }, containers: [container] };
  return workload("DaemonSet", component, { component, tier: "control-plane" }, spec);
}

function flannel({ flannel: { chart, values } }: Spec): object {
  // Other values may lower the requests or move the port, and a refusal must not rest on what may be untrue.
  const usual = !chart && !("flannel" in values);
  const container = usual ? { ...asking("100m", "50Mi"), ports: [{ containerPort: 8081 }] } : {};
  const spec = { ...everywhere, hostNetwork: true, containers: [container] };
  return workload("DaemonSet", "kube-flannel-ds", { app: "flannel", tier: "node" }, spec, "kube-flannel");
}

/** A release that holds one of these objects, such as the rendered flannel chart, takes its place. */
export function systemPods(spec: Spec): Release {
  const coredns = {
    tolerations: [
      { key: controlPlaneRole, effect: "NoSchedule" },
      { key: "CriticalAddonsOnly", operator: "Exists" },
    ],
    containers: [asking("100m", "70Mi")],
  };
  const objects = [
    staticPod("etcd", asking("100m", "100Mi")),
    staticPod("kube-apiserver", asking("250m")),
    staticPod("kube-controller-manager", asking("200m")),
    staticPod("kube-scheduler", asking("100m")),
    ...(spec.controlPlane.eventsEtcd ? [staticPod("etcd-events", asking("50m", "100Mi"))] : []),
    workload("DaemonSet", "kube-proxy", { "k8s-app": "kube-proxy" }, { ...everywhere, containers: [{}] }),
    flannel(spec),
    workload("Deployment", "coredns", { "k8s-app": "kube-dns" }, coredns),
  ];
  return { path: systemPath, namespace: "kube-system", objects };
}
