import assert from "node:assert/strict";
import { it } from "node:test";
import { checkCpuQuota } from "../../components/checks/quotas";
import { listMachines } from "../../components/model/machines";
import { recordOf } from "../../components/model/record";
import { planOf } from "./support/plan";
import { specOf, summary, zones } from "./support/settings";

it("a new cluster is warned of the default quota of vCPUs, in which only the standard families count", () => {
  const check = (count: number, instanceType: string, record = {}) => {
    const facts = { architecture: "amd64" as const, cpus: 2, memoryMib: 4096, zones };
    const region = {
      name: "us-east-1",
      zones,
      instanceTypes: new Map(["t3.medium", instanceType].map((one) => [one, facts])),
    };
    const machines = listMachines(specOf({ workers: { general: { count, instanceType } } }), zones);
    return checkCpuQuota(machines, region, record).map(({ message }) => /\d+ vCPUs/.exec(message)?.[0]);
  };
  assert.deepEqual(check(2, "m7i.large"), ["6 vCPUs"]);
  assert.deepEqual(check(1, "m7i.large"), []);
  assert.deepEqual(check(2, "inf2.xlarge"), []);
  assert.deepEqual(check(2, "m7i.large", recordOf(specOf(), zones)), []);
});

it("plan gives the same warning, unless there is a previous file", () => {
  assert.deepEqual(summary(planOf({}).findings), ["warning cpu-quota workers"]);
  assert.deepEqual(planOf({}, {}).findings, []);
});
