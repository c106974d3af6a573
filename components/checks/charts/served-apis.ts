// What a new cluster serves. Left to itself, `helm template` tells a chart of no kinds at all.
import { minor } from "semver";

/** The version, its kinds, and the minor release that brought them if that is after 1.33. */
const served: [string, string, number?][] = [
  ["v1", "ConfigMap Endpoints Event LimitRange Namespace Node PersistentVolume PersistentVolumeClaim Pod PodTemplate"],
  ["v1", "ReplicationController ResourceQuota Secret Service ServiceAccount"],
  ["admissionregistration.k8s.io/v1", "MutatingWebhookConfiguration ValidatingWebhookConfiguration"],
  ["admissionregistration.k8s.io/v1", "ValidatingAdmissionPolicy ValidatingAdmissionPolicyBinding"],
  ["admissionregistration.k8s.io/v1", "MutatingAdmissionPolicy MutatingAdmissionPolicyBinding", 36],
  ["apiextensions.k8s.io/v1", "CustomResourceDefinition"],
  ["apiregistration.k8s.io/v1", "APIService"],
  ["apps/v1", "ControllerRevision DaemonSet Deployment ReplicaSet StatefulSet"],
  ["authentication.k8s.io/v1", "SelfSubjectReview TokenReview"],
  ["authorization.k8s.io/v1", "LocalSubjectAccessReview SelfSubjectAccessReview SubjectAccessReview"],
  ["autoscaling/v1", "HorizontalPodAutoscaler"],
  ["autoscaling/v2", "HorizontalPodAutoscaler"],
  ["batch/v1", "CronJob Job"],
  ["certificates.k8s.io/v1", "CertificateSigningRequest"],
  ["coordination.k8s.io/v1", "Lease"],
  ["discovery.k8s.io/v1", "EndpointSlice"],
  ["events.k8s.io/v1", "Event"],
  ["flowcontrol.apiserver.k8s.io/v1", "FlowSchema PriorityLevelConfiguration"],
  ["networking.k8s.io/v1", "IPAddress Ingress IngressClass NetworkPolicy ServiceCIDR"],
  ["node.k8s.io/v1", "RuntimeClass"],
  ["policy/v1", "PodDisruptionBudget"],
  ["rbac.authorization.k8s.io/v1", "ClusterRole ClusterRoleBinding Role RoleBinding"],
  ["resource.k8s.io/v1", "DeviceClass ResourceClaim ResourceClaimTemplate ResourceSlice", 34],
  ["scheduling.k8s.io/v1", "PriorityClass"],
  ["storage.k8s.io/v1", "CSIDriver CSINode CSIStorageCapacity StorageClass VolumeAttachment"],
  ["storage.k8s.io/v1", "VolumeAttributesClass", 34],
];

/** As `.Capabilities.APIVersions` has them: `policy/v1` and `policy/v1/PodDisruptionBudget`. */
export function servedApis(kubernetesVersion: string): string[] {
  const present = served.filter(([, , since = 0]) => since <= minor(kubernetesVersion));
  const names = present.flatMap(([version, kinds]) => [version, ...kinds.split(" ").map((one) => `${version}/${one}`)]);
  return [...new Set(names)];
}
