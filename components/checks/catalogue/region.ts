import type { Entry } from "./entry";

export const ofRegion: Entry[] = [
  {
    code: "unknown-instance-type",
    severity: "error",
    binding: true,
    when: "The region does not offer the type. Preview only.",
  },
  { code: "type-not-in-zone", severity: "error", when: "A machine's zone does not offer its type. Preview only." },
  {
    code: "too-few-zones",
    severity: "error",
    binding: true,
    when: "Fewer zones than the count offer all the types. Preview only.",
  },
  {
    code: "unknown-zone",
    severity: "error",
    binding: true,
    when: "A named zone is not in the region. Once recorded, it could not be removed.",
  },
  {
    code: "slot-zone",
    severity: "error",
    binding: true,
    when: "The zone of a slot, a pool or the bastion is not one of the cluster's.",
  },
  { code: "control-plane-too-small", severity: "error", when: "The type has less than kubeadm's 2 CPUs and 2 GiB." },
  {
    code: "mixed-types",
    severity: "error",
    when: "One of `otherInstanceTypes` differs from `instanceType` in CPUs, memory or architecture.",
  },
  {
    code: "zone-without-room",
    severity: "warning",
    when: "`scaling.max` is too small to give each of the pool's zones a machine.",
  },
  { code: "worker-too-small", severity: "warning", when: "A pool's type has 1 GiB or less." },
  { code: "zone-majority", severity: "warning", when: "One zone holds most of etcd's members." },
  { code: "reserved-too-much", severity: "error", when: "`kubelet.reserved` is over half of the machine." },
  {
    code: "etcd-memory",
    severity: "warning",
    when: "etcd's quota is over 2 GiB, and over half of a control plane's memory.",
  },
  {
    code: "existing-vpc",
    severity: "error",
    binding: true,
    when: "`network.existing` does not suit the topology or has second interfaces; or, in the preview only, a subnet is not in the VPC, or a zone has two subnets or no public one.",
  },
  {
    code: "subnet-route",
    severity: "error",
    when: "An existing subnet's default route does not suit the topology. Preview only.",
  },
  { code: "vpc-dns", severity: "error", when: "The existing VPC has DNS resolution off. Preview only." },
  {
    code: "cpu-quota",
    severity: "warning",
    when: "A new cluster's on-demand machines of standard types have over 5 vCPUs, the default quota in the EC2 User Guide.",
  },
  {
    code: "image-architecture",
    severity: "error",
    when: "`image.id` cannot run on one of the types. `plan` sees this only when amd64 and arm64 are mixed.",
  },
];
