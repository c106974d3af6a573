// What kubeadm and this program run on the nodes before any release.
import type { AddonSettings } from "../model/addon-settings";
import { ebsController, ebsReplicas, storageClass } from "../model/aws-addons-values";
import { dnsLabels, dnsReplicas } from "../model/kubeadm/coredns";
import { localPorts } from "../model/local-ports";
import { controlPlaneRole } from "../model/machines";
import { enforcerName } from "../model/network-policy";
import { cloudControllerPath, ebsCsiPath } from "../model/releases";
import type { Spec } from "../model/settings";
import type { KubeObject, Release } from "./input/objects";

export const systemPath = "workers";
const flannelPath = "flannel";

export const isSystem = ({ path }: KubeObject): boolean => path === systemPath || path === flannelPath;

const everywhere = { tolerations: [{ operator: "Exists" }] };
const onControlPlanes = { ...everywhere, nodeSelector: { [controlPlaneRole]: "" } };
const asking = (cpu: string, memory = "0"): object => ({ resources: { requests: { cpu, memory } } });

function workload(
  kind: string,
  name: string,
  labels: object,
  spec: object,
  { namespace = "kube-system", replicas }: { namespace?: string; replicas?: number } = {},
): object {
  const template = { metadata: { labels }, spec };
  return { apiVersion: "apps/v1", kind, metadata: { name, namespace }, spec: { replicas, template } };
}

/** A static pod is on every control plane, as a DaemonSet's would be. */
function staticPod(component: string, container: object): object {
  const spec = { ...onControlPlanes, containers: [container] };
  return workload("DaemonSet", component, { component, tier: "control-plane" }, spec);
}

function flannel({ flannel: { chart, values } }: Spec): object {
  // Other values may lower the requests or move the port, and a refusal must not rest on what may be untrue.
  const usual = !chart && !("flannel" in values);
  const container = usual ? { ...asking("100m", "50Mi"), ports: [{ containerPort: 8081 }] } : {};
  const spec = { ...everywhere, hostNetwork: true, containers: [container] };
  return workload("DaemonSet", "kube-flannel-ds", { app: "flannel", tier: "node" }, spec, {
    namespace: "kube-flannel",
  });
}

function enforcer(): object {
  const spec = {
    ...everywhere,
    hostNetwork: true,
    containers: [{ ports: [{ containerPort: localPorts.enforcer.health }] }],
  };
  return workload("DaemonSet", enforcerName, { "k8s-app": enforcerName }, spec);
}

const isUsual = ({ chart, values }: AddonSettings): boolean => !chart && Object.keys(values).length === 0;

function cloudController({ addons }: Spec): object[] {
  const name = "aws-cloud-controller-manager";
  const container = { image: name, ...(isUsual(addons.cloudControllerRelease) && asking("200m")) };
  return [workload("DaemonSet", name, { "k8s-app": name }, { ...onControlPlanes, containers: [container] })];
}

function ebsCsi(spec: Spec): object[] {
  const { name, annotations } = storageClass;
  const gp3 = {
    apiVersion: "storage.k8s.io/v1",
    kind: "StorageClass",
    metadata: { name, annotations },
    provisioner: "ebs.csi.aws.com",
  };
  if (!isUsual(spec.addons.ebsCsiRelease)) return [gp3];
  const controller = {
    ...onControlPlanes,
    hostNetwork: true,
    containers: [{ ...asking("50m", "192Mi"), ports: [{ containerPort: 9808 }] }],
  };
  return [
    gp3,
    workload("Deployment", ebsController, { app: ebsController }, controller, { replicas: ebsReplicas(spec) }),
    workload(
      "DaemonSet",
      "ebs-csi-node",
      { app: "ebs-csi-node" },
      { ...everywhere, containers: [asking("30m", "104Mi")] },
    ),
  ];
}

/** The releases for which the objects here are enough, so that no refusal is in doubt when they cannot be rendered. */
export function modelledPaths({ addons }: Spec): string[] {
  return [
    flannelPath,
    ...(isUsual(addons.cloudControllerRelease) ? [cloudControllerPath] : []),
    ...(isUsual(addons.ebsCsiRelease) ? [ebsCsiPath] : []),
  ];
}

/** As it runs: this program moves the EBS controller to the host's network once the chart has made it. */
export function patched(object: KubeObject): KubeObject {
  if (object.path !== ebsCsiPath || object.kind !== "Deployment" || object.metadata.name !== ebsController)
    return object;
  const { template } = object.spec;
  return {
    ...object,
    spec: { ...object.spec, template: { ...template, spec: { ...template.spec, hostNetwork: true } } },
  };
}

/** A release that holds one of these objects, such as the rendered flannel chart, takes its place. */
export function systemPods(spec: Spec, releases: Release[]): Release {
  // Values can take objects away from these charts, so a rendered one is believed as a whole.
  const unrendered = (own: string): boolean =>
    !releases.some(({ path, objects }) => path === own && objects.length > 0);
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
    ...(spec.networkPolicy ? [enforcer()] : []),
    workload("Deployment", "coredns", dnsLabels, coredns, { replicas: dnsReplicas(spec) }),
    ...(spec.addons.cloudController && unrendered(cloudControllerPath) ? cloudController(spec) : []),
    ...(spec.addons.ebsCsi && unrendered(ebsCsiPath) ? ebsCsi(spec) : []),
  ];
  return { path: systemPath, namespace: "kube-system", objects };
}
