import { error, type Finding, warning } from "../model/findings";
import type { ClusterRecord } from "../model/record";

const yearMs = 365 * 24 * 3600_000;

/** Left alone, the provider would replace a CA on the first `up` after its end. */
export function checkAuthority({ pki }: ClusterRecord, today: Date): Finding[] {
  if (!pki) return [];
  const left = Date.parse(pki.caExpires) - today.getTime();
  const date = pki.caExpires.slice(0, 10);
  if (left <= 0)
    return [
      error("ca-expired", "certificates", `The cluster's CAs expired on ${date}. Move the workloads to a new stack.`),
    ];
  if (left > yearMs) return [];
  return [
    warning("ca-expires", "certificates", `The cluster's CAs expire on ${date}. Raise keys.generation before then.`),
  ];
}
