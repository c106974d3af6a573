// Claims that wait for storage, which kubeadm does not bring.
import { storageClass } from "../model/aws-addons-values";
import { error, type Finding, unknown } from "../model/findings";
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

function describeClass(name: string | undefined): string {
  if (name === undefined) return "the default StorageClass";
  return name ? `the StorageClass ${JSON.stringify(name.slice(0, 253))}` : "a PersistentVolume with no class";
}

export function unboundClaims(objects: KubeObject[], workloads: Workload[]): Finding[] {
  const classes = objects.filter(({ kind }) => kind === "StorageClass").map(({ metadata }) => metadata);
  const names = new Set(classes.map(({ name }) => name));
  const hasDefault = classes.some(isDefaultClass);
  const volumes = new Set(
    objects.flatMap(({ kind, spec }) => (kind === "PersistentVolume" ? [spec.storageClassName ?? ""] : [])),
  );
  return listClaims(objects, workloads).flatMap(({ owner: { path, title }, storageClassName: name, volumeName }) => {
    if (volumeName || volumes.has(name ?? "")) {
      return [
        unknown("fit-unknown-rule", path, `${title} may bind a ready-made PersistentVolume, which is not judged.`),
      ];
    }
    if (name === undefined ? hasDefault : names.has(name)) return [];
    const fix = names.has(storageClass.name)
      ? `Name the class ${storageClass.name}, add the one that it asks for`
      : `Set addons.ebsCsi for a default class named ${storageClass.name}, install another storage driver with its class`;
    const message = `${title} claims storage from ${describeClass(name)}, and there is none, so it stays Pending. ${fix}, or turn persistence off.`;
    return [error("no-storage-class", path, message)];
  });
}
