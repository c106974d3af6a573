import type { Finding } from "../model/findings";
import { type Parsed, parseSettings, wasRead } from "../model/parse";
import type { Spec, StandIn } from "../model/settings";
import { argocdRoom, managedClusters, rootAppCredentials } from "./addons";
import { checkArguments } from "./arguments";
import { auditRules } from "./audit";
import { healthCheckTls, shutdownDelay } from "./balancers";
import { chartOrder, chartSources } from "./charts/sources";
import { checkDisks } from "./disks";
import { zoneNeedsName } from "./dns";
import { etcdDisk } from "./etcd";
import { flannelCondition, flannelNetwork, flannelPodCidr, flannelTunnel } from "./flannel";
import { checkRegistries, checkSetup, userDataRoom } from "./host";
import { checkPodRoles, checkSignOn } from "./identity";
import { secondaryInterface } from "./interfaces";
import { imageUser, repeatedTaints, reservedLabels, slotNames, stackSize } from "./machines";
import { existingSettings, networkUntested, openPorts, openSsh, sessionManagerAgent, vpnPeers } from "./network";
import { addressQuota, ruleQuota } from "./quotas";
import { overlaps, podRoom } from "./ranges";
import { checkScaling } from "./scaling";
import { checkPoolVersions, checkRuntime, checkSupport, checkVersion } from "./version";

const machines = ["workers", "controlPlane"];

/** Each check, with the settings that must be valid for it to be right. */
const checks: [(spec: Spec, today: Date) => Finding[], string[]][] = [
  [checkVersion, ["kubernetesVersion"]],
  [checkPoolVersions, ["kubernetesVersion"]],
  [checkSupport, ["kubernetesVersion"]],
  [checkRuntime, ["kubernetesVersion", "image", ...machines]],
  [overlaps, ["network.existing", "network.vpcCidr", "network.podCidr", "network.serviceCidr"]],
  [podRoom, ["network.podCidr", ...machines]],
  [secondaryInterface, ["network.secondaryInterface", "network.advertiseOn"]],
  [vpnPeers, ["network.peerCidrs"]],
  [existingSettings, ["network.existing", "network.topology", "network.access"]],
  [openPorts, []],
  [sessionManagerAgent, ["sessionManager", "image"]],
  [checkArguments, ["kubernetesVersion"]],
  [auditRules, []],
  [healthCheckTls, []],
  [shutdownDelay, ["api.shutdownDelaySeconds", "controlPlane.count"]],
  [openSsh, []],
  [networkUntested, []],
  [ruleQuota, []],
  [addressQuota, []],
  [imageUser, ["image"]],
  [slotNames, ["workers"]],
  [repeatedTaints, []],
  [checkScaling, []],
  [stackSize, []],
  [reservedLabels, []],
  [flannelPodCidr, []],
  [flannelCondition, []],
  [flannelNetwork, []],
  [flannelTunnel, []],
  [argocdRoom, ["argocd.enabled", "argocd.values", ...machines]],
  [rootAppCredentials, ["argocd.rootApp"]],
  [managedClusters, ["argocd.enabled"]],
  [chartSources, ["charts", "argocd.enabled"]],
  [chartOrder, ["charts", "argocd.enabled"]],
  [checkSignOn, []],
  [checkPodRoles, ["podIdentity"]],
  [checkRegistries, ["registries"]],
  [checkSetup, []],
  [userDataRoom, []],
  [checkDisks, []],
  [etcdDisk, ["controlPlane"]],
  [zoneNeedsName, ["api.dnsName"]],
];

/** Everything that can be judged from the settings alone, before `checks.ignore`. */
export function checkSettings(settings: unknown, today = new Date(), standIns: StandIn[] = []): Parsed {
  const parsed = parseSettings(settings);
  const { spec, findings } = parsed;
  if (!spec) return parsed;
  if (standIns.length > 0) spec.standIns = standIns;
  const possible = checks.filter(([, needs]) => needs.every((path) => wasRead(parsed, path)));
  return { spec, findings: [...findings, ...possible.flatMap(([check]) => check(spec, today))] };
}
