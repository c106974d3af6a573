import type { Finding } from "../spec/findings";
import { parseSettings, type Parsed } from "../spec/parse";
import type { Spec } from "../spec/settings";
import { argocdRoom, flannelPodCidr, rootAppCredentials } from "./addons";
import { imageUser, repeatedTaints, reservedLabels, slotNames } from "./machines";
import { openSsh, overlaps, podRoom, ruleQuota, subnetRoom } from "./ranges";
import { checkRuntime, checkVersion } from "./version";

const machines = ["workers", "controlPlane"];

/** Each check, with the settings that must be valid for it to be right. */
const checks: [(spec: Spec) => Finding[], string[]][] = [
  [checkVersion, ["kubernetesVersion"]],
  [checkRuntime, ["kubernetesVersion", "image"]],
  [overlaps, ["network.vpcCidr", "network.podCidr", "network.serviceCidr"]],
  [podRoom, ["network.podCidr", ...machines]],
  [subnetRoom, ["network.vpcCidr", "network.zones", ...machines]],
  [openSsh, []],
  [ruleQuota, []],
  [imageUser, ["image"]],
  [slotNames, ["workers"]],
  [repeatedTaints, []],
  [reservedLabels, []],
  [flannelPodCidr, []],
  [argocdRoom, ["argocd.enabled", "argocd.values", ...machines]],
  [rootAppCredentials, ["argocd.rootApp"]],
];

/** Everything that can be judged from the settings alone. */
export function checkSettings(settings: unknown): Parsed {
  const { spec, findings } = parseSettings(settings);
  if (!spec) return { findings };
  const invalid = findings.filter(({ code }) => code === "invalid-setting").map(({ path }) => path);
  const valid = (needed: string): boolean =>
    !invalid.some((path) => path.startsWith(needed) || needed.startsWith(path));
  const conflicts = checks.filter(([, needs]) => needs.every(valid)).flatMap(([check]) => check(spec));
  return { spec, findings: [...findings, ...conflicts] };
}
