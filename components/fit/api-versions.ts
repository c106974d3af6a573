// API versions that no supported Kubernetes serves.
import { error, type Finding } from "../model/findings";
import type { Header } from "./input/objects";

type Removal = [apiVersion: string, removedIn: string, successor?: string, kinds?: string[]];

// The first match counts. Without kinds, a row covers the whole version.
const removals: Removal[] = [
  ["extensions/v1beta1", "1.22", "networking.k8s.io/v1", ["Ingress"]],
  ["extensions/v1beta1", "1.16", "networking.k8s.io/v1", ["NetworkPolicy"]],
  ["extensions/v1beta1", "1.16", undefined, ["PodSecurityPolicy"]],
  ["extensions/v1beta1", "1.16", "apps/v1"],
  ["apps/v1beta1", "1.16", "apps/v1"],
  ["apps/v1beta2", "1.16", "apps/v1"],
  [
    "admissionregistration.k8s.io/v1beta1",
    "1.22",
    "admissionregistration.k8s.io/v1",
    ["MutatingWebhookConfiguration", "ValidatingWebhookConfiguration"],
  ],
  ["apiextensions.k8s.io/v1beta1", "1.22", "apiextensions.k8s.io/v1"],
  ["apiregistration.k8s.io/v1beta1", "1.22", "apiregistration.k8s.io/v1"],
  ["certificates.k8s.io/v1beta1", "1.22", "certificates.k8s.io/v1", ["CertificateSigningRequest"]],
  ["coordination.k8s.io/v1beta1", "1.22", "coordination.k8s.io/v1", ["Lease"]],
  ["networking.k8s.io/v1beta1", "1.22", "networking.k8s.io/v1", ["Ingress", "IngressClass"]],
  ["rbac.authorization.k8s.io/v1beta1", "1.22", "rbac.authorization.k8s.io/v1"],
  ["scheduling.k8s.io/v1beta1", "1.22", "scheduling.k8s.io/v1", ["PriorityClass"]],
  ["storage.k8s.io/v1beta1", "1.22", "storage.k8s.io/v1", ["CSIDriver", "CSINode", "StorageClass", "VolumeAttachment"]],
  ["storage.k8s.io/v1beta1", "1.27", "storage.k8s.io/v1", ["CSIStorageCapacity"]],
  ["batch/v1beta1", "1.25", "batch/v1"],
  ["discovery.k8s.io/v1beta1", "1.25", "discovery.k8s.io/v1"],
  ["events.k8s.io/v1beta1", "1.25", "events.k8s.io/v1"],
  ["node.k8s.io/v1beta1", "1.25", "node.k8s.io/v1"],
  ["policy/v1beta1", "1.25", undefined, ["PodSecurityPolicy"]],
  ["policy/v1beta1", "1.25", "policy/v1"],
  ["autoscaling/v2beta1", "1.25", "autoscaling/v2"],
  ["autoscaling/v2beta2", "1.26", "autoscaling/v2"],
  ["flowcontrol.apiserver.k8s.io/v1beta1", "1.26", "flowcontrol.apiserver.k8s.io/v1"],
  ["flowcontrol.apiserver.k8s.io/v1beta2", "1.29", "flowcontrol.apiserver.k8s.io/v1"],
  ["flowcontrol.apiserver.k8s.io/v1beta3", "1.32", "flowcontrol.apiserver.k8s.io/v1"],
];

export function removalOf(apiVersion: string, kind: string): Removal | undefined {
  return removals.find(([version, , , kinds]) => version === apiVersion && (kinds?.includes(kind) ?? true));
}

export function removedApis(headers: Header[]): Finding[] {
  return headers.flatMap(({ apiVersion, kind, path, title }) => {
    const removal = removalOf(apiVersion, kind);
    if (!removal) return [];
    const [, removedIn, successor] = removal;
    const fix = successor ? `Use ${successor}, or a newer chart.` : "It has no successor: leave it out.";
    return [
      error(
        "api-removed",
        path,
        `${title} uses ${apiVersion}, which Kubernetes stopped serving in ${removedIn}. ${fix}`,
      ),
    ];
  });
}
