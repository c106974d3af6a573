import type { Entry } from "./entry";

export const ofPlan: Entry[] = [
  {
    code: "unreadable-file",
    severity: "error",
    binding: true,
    when: "A file is missing, is not YAML, or is past a limit.",
  },
  {
    code: "misread-value",
    severity: "warning",
    when: "Pulumi reads something otherwise than it looks: `040` as 32, a date as a time, a second document not at all.",
  },
  {
    code: "secret-setting",
    severity: "unknown",
    when: "A setting other than a credential or a Helm value is encrypted.",
  },
  {
    code: "release-removed",
    severity: "warning",
    when: "Since `--previous`, a release or an AWS add-on is removed, renamed or moved to another namespace, so Helm deletes it and the claims that it made.",
  },
  {
    code: "environment-unread",
    severity: "unknown",
    when: "The stack imports a Pulumi ESC environment. The region and the required settings may then be missing.",
  },
  {
    code: "previous-unread",
    severity: "unknown",
    when: "Invalid or encrypted settings in `--previous` hide part of the change.",
  },
  { code: "unlisted-instance-type", severity: "unknown", when: "The type is not in `plan`'s list." },
  { code: "image-unchecked", severity: "unknown", when: "The architecture of `image.id` takes a call to AWS." },
  {
    code: "vpc-unchecked",
    severity: "unknown",
    when: "The ranges, zones and routes of `network.existing` take calls to AWS.",
  },
  { code: "zones-assumed", severity: "unknown", when: "The verdict depends on which zones a count stands for." },
  {
    code: "manifests-unread",
    severity: "unknown",
    when: "Part of `--manifests` is a chart, a Kustomize folder, a link or an Argo CD Application, or it has no objects, or the machines are unknown.",
  },
];
