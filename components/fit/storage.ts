// Claims that wait for storage, which kubeadm does not bring.
import { storageClass } from "../model/aws-addons-values";
import { error, type Finding, unknown } from "../model/findings";
import type { Header, KubeObject } from "./input/objects";
import type { Workload } from "./input/workloads";

interface Claim {
  owner: KubeObject;
  storageClassName?: string;
  volumeName: string;
  accessModes: string[];
  volumeMode: string;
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

const ebs = /^(ebs\.csi\.aws\.com|kubernetes\.io\/aws-ebs)$/;

/** Why a class that exists will never give the claim a volume. */
function unservable({ accessModes, volumeMode }: Claim, provisioner: string): string | undefined {
  if (provisioner === "kubernetes.io/no-provisioner")
    return "the class makes no volumes. Add a PersistentVolume of that class";
  // Some types of volume can be shared as a raw device.
  const shared = accessModes.find(
    (mode) => mode === "ReadOnlyMany" || (mode === "ReadWriteMany" && volumeMode !== "Block"),
  );
  return shared && ebs.test(provisioner)
    ? `an EBS volume cannot be ${shared}. Use ReadWriteOnce, or a shared file system's class`
    : undefined;
}

export function unboundClaims(objects: KubeObject[], workloads: Workload[], headers: Header[]): Finding[] {
  const classes = objects.filter((object) => object.kind === "StorageClass");
  const names = new Set(classes.map(({ metadata }) => metadata.name));
  const maker = headers.find(({ makesClass }) => makesClass);
  const volumes = new Set(
    objects.flatMap(({ kind, spec }) => (kind === "PersistentVolume" ? [spec.storageClassName ?? ""] : [])),
  );
  return listClaims(objects, workloads).flatMap((claim) => {
    const {
      owner: { path, title },
      storageClassName: name,
      volumeName,
    } = claim;
    if (volumeName || volumes.has(name ?? "")) {
      return [
        unknown("fit-unknown-rule", path, `${title} may bind a ready-made PersistentVolume, which is not judged.`),
      ];
    }
    const asks = `${title} claims storage from ${describeClass(name)}`;
    const serving = classes.filter(({ metadata }) =>
      name === undefined ? isDefaultClass(metadata) : metadata.name === name,
    );
    if (serving.length > 0) {
      const gaps = serving.map(({ provisioner }) => unservable(claim, provisioner));
      return gaps.every(Boolean) ? [error("claim-unservable", path, `${asks}, and stays Pending: ${gaps[0]}.`)] : [];
    }
    if (maker && name !== "")
      return [unknown("fit-unknown-rule", path, `${asks}, which only the program of ${maker.title} may make.`)];
    const fix = names.has(storageClass.name)
      ? `Name the class ${storageClass.name}, add the one that it asks for`
      : `Set addons.ebsCsi for a default class named ${storageClass.name}, install another storage driver with its class`;
    const message = `${asks}, and there is none, so it stays Pending. ${fix}, or turn persistence off.`;
    return [error("no-storage-class", path, message)];
  });
}
