// The API servers' audit log.
import { createHash } from "node:crypto";
import type { Spec } from "../settings";
import { toYaml } from "./yaml";

const [policyFolder, logFolder] = ["/etc/kubernetes/audit", "/var/log/kubernetes/audit"];

// Metadata only, since bodies hold Secrets and tokens.
const ownRules = [
  { level: "None", nonResourceURLs: ["/healthz*", "/livez*", "/readyz*", "/version"] },
  {
    level: "None",
    resources: [
      { group: "coordination.k8s.io", resources: ["leases"] },
      ...["", "events.k8s.io"].map((group) => ({ group, resources: ["events"] })),
    ],
  },
  { level: "Metadata" },
];

/** What a feature adds to the API servers. */
export interface ApiServerPart {
  flags: Record<string, string>;
  volumes: object[];
  /** By path. */
  files: Record<string, string>;
}

export function auditOf({ controlPlane: { audit } }: Spec): ApiServerPart {
  if (!audit.enabled) return { flags: {}, volumes: [], files: {} };
  const rules = [...audit.rules, ...ownRules];
  const policy = toYaml({ apiVersion: "audit.k8s.io/v1", kind: "Policy", omitStages: ["RequestReceived"], rules });
  // A server reads it only when it starts. With a new name it restarts, and can go back to the old one.
  const file = `${policyFolder}/${createHash("sha256").update(policy).digest("hex").slice(0, 16)}.yaml`;
  return {
    flags: {
      "audit-policy-file": file,
      "audit-log-path": `${logFolder}/audit.log`,
      "audit-log-maxage": "30",
      "audit-log-maxbackup": "10",
      "audit-log-maxsize": "100",
    },
    volumes: [
      { name: "audit-policy", hostPath: policyFolder, mountPath: policyFolder, readOnly: true },
      { name: "audit-log", hostPath: logFolder, mountPath: logFolder, pathType: "DirectoryOrCreate" },
    ],
    files: { [file]: policy },
  };
}
