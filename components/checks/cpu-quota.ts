import { type Finding, warning } from "../spec/findings";
import type { MachineSpec } from "../spec/machines";
import type { ClusterRecord } from "../spec/record";
import type { RegionFacts } from "./region";

/** From the EC2 User Guide, "On-Demand Instance quotas". */
const defaultQuota = 5;

// Other families, such as dl, hpc, inf, mac and trn, have quotas of their own, and so has Spot.
const standard = /^(i[ms]|[acdhimrtz])\d/;

/** Only for a new cluster: AWS raises the quota with use, so the default says nothing of an account that runs one. */
export function checkCpuQuota(machines: MachineSpec[], region: RegionFacts, record: ClusterRecord): Finding[] {
  const cpus = machines
    .filter(({ instanceType, spot }) => !spot && standard.test(instanceType))
    .reduce((sum, { instanceType }) => sum + (region.instanceTypes.get(instanceType)?.cpus ?? 0), 0);
  if (record.kubernetes || cpus <= defaultQuota) return [];
  const needs = `The machines have ${cpus} vCPUs, and a replacement needs up to twice that. AWS's default quota is ${defaultQuota}.`;
  return [warning("cpu-quota", "workers", `${needs} In a new account, raise L-1216C47A in Service Quotas first.`)];
}
