import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { installArguments, installation } from "../../components/model/kubeadm/cloud-init";
import { listMachines } from "../../components/model/machines";
import { planUpgrade, type RunningMember } from "../../scripts/engine/upgrade/plan";
import { findingsOf, specOf, summary, zones } from "./support/settings";

const [older, newer] = ["1.35.9", "1.36.4"];
const done = { kubelet: newer, apiServer: newer };

function plan(wanted: string, members: Partial<RunningMember>[], { configured = older, worker = older } = {}) {
  const base = { kubelet: older, apiServer: older, healthy: true, upgrading: false, halfway: false };
  const result = planUpgrade(wanted, {
    configured,
    members: members.map((member, index) => ({ name: `control-plane-${index}-i-0`, ...base, ...member })),
    kubelets: new Map([["general-0-i-0", worker]]),
  });
  return "refusal" in result
    ? result.refusal
    : `${result.order.map((name) => name[14])}${result.begun ? " begun" : ""}`;
}

describe("the plan of an upgrade", () => {
  it("takes every member, skips those that are done, and puts a half-done one first", () => {
    assert.equal(plan(newer, [{}, {}, {}]), "0,1,2");
    assert.equal(plan(newer, [done, {}, { upgrading: true, healthy: false }], { configured: newer }), "2,1 begun");
    assert.equal(plan(newer, [{ ...done, upgrading: true }], { configured: newer }), "0 begun");
  });

  it("does not start while a voter that the stack did not make is silent", () => {
    const members = [{ name: "control-plane-0-i-0", kubelet: older, healthy: true, upgrading: false, halfway: false }];
    const result = planUpgrade(newer, { configured: older, members, silentStrangers: ["theirs"], kubelets: new Map() });
    assert.match(JSON.stringify(result), /theirs is not healthy/);
  });

  it("has nothing to do without a new version, whatever state the members are in", () => {
    assert.equal(
      plan(older, [{}, { healthy: false }, { halfway: true, kubelet: undefined, apiServer: undefined }]),
      " begun",
    );
  });

  it("goes back only until an API server or kubeadm-config has the new version", () => {
    assert.equal(plan(older, [{ upgrading: true }, {}]), "0 begun");
    assert.match(plan(older, [{ upgrading: true, apiServer: newer }, {}]), /cannot go back. Set it to 1.36.4/);
    assert.match(plan(older, [{}], { configured: newer }), /cannot go back/);
  });

  it("refuses the next minor version while one is half applied", () => {
    assert.match(plan("1.37.4", [done, {}], { configured: newer }), /skips 1.36/);
  });

  it("refuses while a member is sick or halfway, or a kubelet would be left too far behind", () => {
    assert.match(plan(newer, [{}, { healthy: false }, {}]), /not healthy.*slots.control-plane-1.generation/);
    assert.match(plan(newer, [{}, { healthy: false }]), /not healthy.*`pulumi up` again.$/);
    assert.match(plan(newer, [{}, { halfway: true }]), /control-plane-1-i-0 has not finished/);
    assert.match(plan(newer, [{}], { worker: "1.32.3" }), /general-0-i-0 runs 1.32.3/);
    assert.equal(plan(newer, [{}], { worker: "1.33.4" }), "0");
  });
});

describe("a pool's own version", () => {
  const pool = (kubernetesVersion: string) => ({ workers: { general: { kubernetesVersion } } });
  const names = (settings: object) => listMachines(specOf(settings), zones).map(({ name }) => name);

  it("keeps its machines through an upgrade, which otherwise replaces the workers alone", () => {
    assert.deepEqual(names({ kubernetesVersion: "1.37.4", ...pool(newer) }), names({}));
    const kept = names({ kubernetesVersion: "1.37.4" }).filter((name) => names({}).includes(name));
    assert.deepEqual(kept, names({}).slice(0, 1));
  });

  it("is neither newer than the control plane nor more than three minor versions older", () => {
    const refused = ["error version-skew workers.general.kubernetesVersion"];
    assert.deepEqual(summary(findingsOf(pool("1.33.0"))), []);
    assert.deepEqual(summary(findingsOf(pool("1.36.5"))), refused);
    assert.deepEqual(summary(findingsOf({ kubernetesVersion: "1.37.4", ...pool("1.33.13") })), refused);
  });

  it("is installed with the cluster's kubeadm, and otherwise by the arguments that machines have stored", () => {
    const software = { kubernetesVersion: newer, packages: "p", images: "" };
    assert.deepEqual(installArguments(installation(software, "worker", older)), ["worker", older, "p", "", newer]);
    assert.deepEqual(installArguments(installation(software, "worker", newer)), ["worker", newer, "p", ""]);
  });
});
