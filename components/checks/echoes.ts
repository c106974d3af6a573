// An error that only follows from another sends people to mend the wrong thing.
import type { Finding } from "../model/findings";
import type { Spec } from "../model/settings";
import { withoutIgnored } from "./ignore";

type Echo = (finding: Finding, cause: Finding) => boolean;

const ofPlacement: Echo = ({ code }) => code.startsWith("fit-");
const ofSamePath =
  (...codes: string[]): Echo =>
  ({ code, path }, cause) =>
    codes.includes(code) && path === cause.path;

/** By the code of an error, the findings that repeat it. */
const echoes = new Map<string, Echo>([
  ["reserved-too-much", ofPlacement],
  ["unknown-instance-type", ofPlacement],
  ["control-plane-too-small", ofPlacement],
  ["slot-zone", ofPlacement],
  ["nowhere-to-schedule", ({ code }) => code === "fit-taint"],
  ["argocd-ha-nodes", ({ code, path }) => code.startsWith("fit-") && path === "argocd"],
  ["flannel-network", ({ code, path }, cause) => code === "tunnel-changed" && path.startsWith(cause.path)],
  ["rewritten-text", ofSamePath("invalid-setting")],
  ["fixed-setting", ofSamePath("pod-range-full", "subnet-full", "no-room-to-replace", "ranges-overlap")],
  ["version-too-old", ({ code }) => ["version-skew", "version-downgrade", "chart-kube-version"].includes(code)],
  ["version-downgrade", ({ code }) => code === "version-skew"],
]);

export function withoutEchoes(findings: Finding[], spec: Spec): Finding[] {
  const causes = withoutIgnored(findings, spec).filter(
    ({ severity, code }) => severity === "error" && echoes.has(code),
  );
  return findings.filter((finding) => !causes.some((cause) => echoes.get(cause.code)?.(finding, cause)));
}
