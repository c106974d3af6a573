// Objects that wait for something which kubeadm does not bring: storage, and load balancers.
import { storageClass } from "../../spec/aws-addons-values";
import { error, type Finding, unknown } from "../../spec/findings";
import type { MachineSpec } from "../../spec/machines";
import type { KubeObject } from "./input/objects";
import type { Workload } from "./input/workloads";

interface Claim {
  owner: KubeObject;
  storageClassName?: string;
  volumeName: string;
}

const defaultMarks = [
  "storageclass.kubernetes.io/is-default-class",
  "storageclass.beta.kubernetes.io/is-default-class",
];

export function listClaims(objects: KubeObject[], workloads: Workload[]): Claim[] {
  const claimOf = (
    owner: KubeObject,
    { metadata, spec }: Pick<KubeObject, "metadata"> & { spec: Omit<Claim, "owner"> },
  ): Claim => ({
    ...spec,
    owner,
    // The old annotation still wins over the field.
    storageClassName: metadata.annotations.get("volume.beta.kubernetes.io/storage-class") ?? spec.storageClassName,
  });
  return [
    ...objects.flatMap((object) => (object.kind === "PersistentVolumeClaim" ? [claimOf(object, object)] : [])),
    ...workloads.flatMap(({ object, pod }) => [
      ...(object.kind === "StatefulSet" ? object.spec.volumeClaimTemplates.map((one) => claimOf(object, one)) : []),
      ...pod.volumes.flatMap(({ ephemeral }) =>
        ephemeral ? [{ ...ephemeral.volumeClaimTemplate.spec, owner: object }] : [],
      ),
    ]),
  ];
}

export function isDefaultClass({ annotations }: KubeObject["metadata"]): boolean {
  return defaultMarks.some((mark) => annotations.get(mark) === "true");
}

export function unboundClaims(objects: KubeObject[], workloads: Workload[]): Finding[] {
  const classes = objects.filter(({ kind }) => kind === "StorageClass").map(({ metadata }) => metadata);
  const names = new Set(classes.map(({ name }) => name));
  const hasDefault = classes.some(isDefaultClass);
  const volumes = new Set(
    objects.flatMap(({ kind, spec }) => (kind === "PersistentVolume" ? [spec.storageClassName ?? ""] : [])),
  );
  const findings = listClaims(objects, workloads).flatMap(
    ({ owner: { path, title }, storageClassName: name, volumeName }) => {
      if (volumeName || volumes.has(name ?? "")) {
        return [
          unknown("fit-unknown-rule", path, `${title} may bind a ready-made PersistentVolume, which is not judged.`),
        ];
      }
      if (name === undefined ? hasDefault : names.has(name)) return [];
      const wanted =
        name === undefined
          ? "the default StorageClass"
          : name
            ? `the StorageClass ${JSON.stringify(name.slice(0, 253))}`
            : "a PersistentVolume with no class";
      const fix = names.has(storageClass.name)
        ? `Name the class ${storageClass.name}, add the one that it asks for`
        : `Set addons.ebsCsi for a default class named ${storageClass.name}, install another storage driver with its class`;
      const message = `${title} claims storage from ${wanted}, and there is none, so it stays Pending. ${fix}, or turn persistence off.`;
      return [error("no-storage-class", path, message)];
    },
  );
  return [...new Map(findings.map((finding) => [finding.path + finding.message, finding])).values()];
}

const balancerImages = /aws-load-balancer-controller|metallb|kube-vip|purelb|loxilb|openelb|cilium/;
const balancerType = "service.beta.kubernetes.io/aws-load-balancer-type";
const excluded = "node.kubernetes.io/exclude-from-external-load-balancers";

/** Why the cloud controller, which is running, is not enough for a Service. */
function cloudControllerGap({ annotations }: KubeObject["metadata"], machines: MachineSpec[]): string | undefined {
  const type = annotations.get(balancerType);
  if (type === "external" || type === "nlb-ip") {
    return `the cloud controller leaves the type ${type} to another. Set ${balancerType} to nlb, or install the AWS Load Balancer Controller.`;
  }
  if (machines.some(({ labels }) => (labels[excluded] ?? "false") === "false")) return undefined;
  return `it will have no targets: every node is labelled ${excluded}, as control planes always are. Add a worker.`;
}

export function unservedBalancers(objects: KubeObject[], workloads: Workload[], machines: MachineSpec[]): Finding[] {
  const runs = (images: RegExp): boolean =>
    workloads.some(({ pod }) => pod.containers.some(({ image }) => images.test(image)));
  if (runs(balancerImages)) return [];
  const hasCloudController = runs(/cloud-controller-manager/);
  return objects.flatMap(({ kind, metadata, spec, path, title }) => {
    if (kind !== "Service" || spec.type !== "LoadBalancer") return [];
    if (spec.loadBalancerClass) {
      return [
        unknown(
          "fit-unknown-rule",
          path,
          `${title} needs the controller of the class ${spec.loadBalancerClass}, which is not known here.`,
        ),
      ];
    }
    const gap = hasCloudController
      ? cloudControllerGap(metadata, machines)
      : "no controller will give it an address. Set addons.cloudController, use NodePort or ClusterIP, or install another load balancer controller.";
    return gap ? [error("no-load-balancer", path, `${title} is a LoadBalancer, and ${gap}`)] : [];
  });
}
