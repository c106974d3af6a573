// The Helm values that the AWS controllers are given.
import { createHash } from "node:crypto";
import { minor } from "semver";
import type { Values } from "./chart-values";
import { bundleMount, bundleVolume, envList, proxyEnvironment } from "./host";
import { controlPlaneRole, ownDisks } from "./machines";
import type { Spec } from "./settings";

export const ebsController = "ebs-csi-controller";

export const storageClass = {
  name: "gp3",
  annotations: { "storageclass.kubernetes.io/is-default-class": "true" },
  // A volume stays in one zone, so its pod is placed first.
  volumeBindingMode: "WaitForFirstConsumer",
  allowVolumeExpansion: true,
  // Kubernetes refuses any change to these, which is why the user's tags are not among them.
  parameters: { type: "gp3", encrypted: "true" },
};

const ownerPrefix = "kubernetes.io/cluster/";
const maxKeyLength = 128;

/** The cluster's name to the controllers. Part of the stored format: they know their own by it. */
function ownerName(clusterId: string): string {
  const room = maxKeyLength - ownerPrefix.length;
  const plain = clusterId.replace(/[^\w./-]/g, "-");
  if (plain === clusterId && plain.length <= room) return plain;
  const digest = `-${createHash("sha256").update(clusterId).digest("hex").slice(0, 8)}`;
  return plain.slice(0, room - digest.length) + digest;
}

/** The key of the tag that both controllers put on what they make. */
export const ownerTag = (clusterId: string): string => ownerPrefix + ownerName(clusterId);

/** Newest first. A table, because the controller numbers its own patches and not each one gets an image. */
const images = ["v1.37.0", "v1.36.1", "v1.35.2", "v1.34.3", "v1.33.4"];

function proxyValues(spec: Spec): { env?: object[] } {
  const env = envList(proxyEnvironment(spec));
  return env.length > 0 ? { env } : {};
}

export function volumeParameters({ kmsKeyArn }: Spec): Record<string, string> {
  return { ...storageClass.parameters, ...(kmsKeyArn && { kmsKeyId: kmsKeyArn }) };
}

export function cloudControllerValues(spec: Spec): Values {
  const { kubernetesVersion, trustedCertificates } = spec;
  return {
    // It may be older than the API servers, but not newer.
    image: { tag: images.find((tag) => minor(tag) <= minor(kubernetesVersion)) ?? images.at(-1) },
    args: [
      "--v=2",
      "--cloud-provider=aws",
      // Its other controllers would add routes that flannel does not use, and delete Nodes that a step must retire.
      "--controllers=service-lb-controller",
      "--bind-address=127.0.0.1",
    ],
    // Only the host's network reaches instance metadata, where the role's credentials are.
    hostNetworking: true,
    ...proxyValues(spec),
    ...(trustedCertificates.length > 0 && { extraVolumes: [bundleVolume], extraVolumeMounts: [bundleMount] }),
  };
}

/** The driver splits a tag at its first `=`, and does not start with a key that it reserves. */
const unfitKey = /=|^(kubernetes\.io|ebs\.csi\.aws\.com\/|CSIVolume(Snapshot)?Name$)/;

/** Each takes a host port, so a control plane has room for one. */
export const ebsReplicas = ({ controlPlane }: Spec): number => Math.min(controlPlane.count, 2);

/** The checks have no `clusterId`, and need none: it only goes into tags. */
export function ebsCsiValues(spec: Spec, clusterId?: string): Values {
  // Each disk and a second interface take a volume's place, and the driver counts only the root disk.
  const disks = [spec.controlPlane, ...Object.values(spec.workers)].map((pool) => ownDisks(pool).length);
  const attached = 1 + Math.max(...disks) + Number(spec.network.secondaryInterface);
  return {
    controller: {
      replicaCount: ebsReplicas(spec),
      nodeSelector: { [controlPlaneRole]: "" },
      tolerations: [{ key: controlPlaneRole, operator: "Exists", effect: "NoSchedule" }],
      // A controller that is not ready must not hold up the repair of its control plane.
      podDisruptionBudget: { enabled: true, unhealthyPodEvictionPolicy: "AlwaysAllow" },
      extraVolumeTags: Object.fromEntries(Object.entries(spec.tags).filter(([key]) => !unfitKey.test(key))),
      ...proxyValues(spec),
      ...(spec.trustedCertificates.length > 0 && { volumes: [bundleVolume], volumeMounts: [bundleMount] }),
      ...(clusterId && { k8sTagClusterId: ownerName(clusterId) }),
    },
    node: {
      metadataSources: "kubernetes",
      ...(attached > 1 && { reservedVolumeAttachments: attached }),
      enableWindows: false,
    },
    storageClasses: [{ ...storageClass, parameters: volumeParameters(spec) }],
  };
}
