// Objects that wait for something which kubeadm does not bring: storage, and load balancers.
import { error, type Finding, unknown } from "../../spec/findings";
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
      const message = `${title} claims storage from ${wanted}, and there is none, so it stays Pending. Install a storage driver with its class, or turn persistence off.`;
      return [error("no-storage-class", path, message)];
    },
  );
  return [...new Map(findings.map((finding) => [finding.path + finding.message, finding])).values()];
}

const balancerImages =
  /cloud-controller-manager|aws-load-balancer-controller|metallb|kube-vip|purelb|loxilb|openelb|cilium/;

export function unservedBalancers(objects: KubeObject[], workloads: Workload[]): Finding[] {
  if (workloads.some(({ pod }) => pod.containers.some(({ image }) => balancerImages.test(image)))) return [];
  return objects.flatMap(({ kind, spec, path, title }) => {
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
    const message = `${title} is a LoadBalancer, and no controller will give it an address. Use NodePort or ClusterIP, or install a load balancer controller.`;
    return [error("no-load-balancer", path, message)];
  });
}
