// AWS's default quotas that a cluster can exceed.
import { type Finding, warning } from "../model/findings";
import { firewallRules } from "../model/firewall";
import type { MachineSpec } from "../model/machines";
import { natGateways } from "../model/network-settings";
import type { ClusterRecord } from "../model/record";
import type { Spec } from "../model/settings";
import { zoneCount } from "../model/zones";
import type { RegionFacts } from "./region";

export function ruleQuota(spec: Spec): Finding[] {
  const inbound = firewallRules(spec).filter(({ direction }) => direction === "in");
  const groups = [...new Set(inbound.map(({ group }) => group))];
  const most = Math.max(...groups.map((group) => inbound.filter((rule) => rule.group === group).length));
  if (most <= 60) return [];
  const needs = `With api.allowedCidrs, network.peerCidrs and open ports, a security group needs ${most} rules`;
  return [warning("rule-quota", "adminCidrs", `${needs}; AWS allows 60. Merge ranges, or have the quota raised.`)];
}

export function addressQuota(spec: Spec): Finding[] {
  const zones = zoneCount(spec.network.zones);
  const gateways = natGateways(spec.network, zones);
  const count = gateways + (spec.network.access === "internet" ? zones : 0);
  if (count <= 5) return [];
  const needs = `${zones} zones take ${count} Elastic IPs; AWS allows 5 in a region.`;
  const fix = `Use fewer zones${gateways > 1 ? " or network.nat: single" : ""}, or have the quota raised.`;
  return [warning("address-quota", "network.zones", `${needs} ${fix}`)];
}

/** From the EC2 User Guide, "On-Demand Instance quotas". */
const defaultCpus = 5;

// Other families, such as dl, hpc, inf, mac and trn, have quotas of their own, and so has Spot.
const standard = /^(i[ms]|[acdhimrtz])\d/;

/** Only for a new cluster: AWS raises the quota with use, so the default says nothing of an account that runs one. */
export function checkCpuQuota(machines: MachineSpec[], region: RegionFacts, record: ClusterRecord): Finding[] {
  const cpus = machines
    .filter(({ instanceType, spot }) => !spot && standard.test(instanceType))
    .reduce((sum, { instanceType }) => sum + (region.instanceTypes.get(instanceType)?.cpus ?? 0), 0);
  if (record.kubernetes || cpus <= defaultCpus) return [];
  const needs = `The machines have ${cpus} vCPUs, and a replacement needs up to twice that. AWS's default quota is ${defaultCpus}.`;
  return [warning("cpu-quota", "workers", `${needs} In a new account, raise L-1216C47A in Service Quotas first.`)];
}
