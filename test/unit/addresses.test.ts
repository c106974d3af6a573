import assert from "node:assert/strict";
import { before, describe, it } from "node:test";
import { overlap, routerOf } from "../../components/model/cidr";
import { maxZones, subnetCidr, tierRange } from "../../components/model/zones";
import { addressToLeave } from "../../scripts/engine/machines/differences";
import type { Entry } from "../../scripts/engine/ledger-entry";
import { refuseRestart } from "../../scripts/engine/membership/plan";
import { deploy, type Deployment } from "./support/deployment";
import { planOf } from "./support/plan";
import { findingsOf, summary } from "./support/settings";

const attached = { network: { secondaryInterface: true } };
const moved = { network: { secondaryInterface: true, advertiseOn: "secondary" as const } };
const sides = ["public", "secondary", "private"] as const;
const warned = "warning stop-loses-address network.secondaryInterface";

describe("the second subnets", () => {
  it("overlap no other, and lie in their side's range alone", () => {
    for (const vpc of ["10.0.0.0/16", "172.31.252.0/22"]) {
      const all = sides.flatMap((side) =>
        Array.from({ length: maxZones }, (_, zone) => ({ side, cidr: subnetCidr(vpc, zone, side) })),
      );
      for (const { side, cidr } of all) {
        assert.equal(all.filter((other) => overlap(cidr, other.cidr)).length, 1);
        assert.deepEqual(
          sides.filter((other) => overlap(cidr, tierRange(vpc, other))),
          [side],
        );
      }
    }
    assert.equal(routerOf(subnetCidr("172.31.252.0/22", 1, "secondary")), "172.31.253.33");
  });
});

describe("checks on the interfaces", () => {
  it("warn of the public address, and refuse to advertise on an interface that is not there", () => {
    assert.deepEqual(summary(findingsOf(attached)), [warned]);
    assert.deepEqual(summary(findingsOf({ network: { advertiseOn: "secondary" } })), [
      "error no-second-interface network.secondaryInterface",
    ]);
  });

  it("refuse to remove it only while the cluster is on it", () => {
    assert.deepEqual(summary(planOf({}, moved).findings), ["error interface-in-use network.secondaryInterface"]);
    assert.deepEqual(summary(planOf(attached, moved).findings), [warned]);
    assert.deepEqual(summary(planOf({}, attached).findings), []);
  });

  it("plan a move as an update that restarts only API servers", () => {
    assert.deepEqual(
      planOf(moved, {}).machines.map(({ change, restart }) => `${change} ${restart}`),
      ["update true", "update false", "update false"],
    );
  });
});

describe("a node's move", () => {
  const leave = (entry: Partial<Entry>, advertiseIp: string) => addressToLeave(entry as Entry, { advertiseIp });

  it("leaves whichever address is not wanted, however far an earlier attempt got", () => {
    assert.equal(leave({ address: "old" }, "new"), "old");
    assert.equal(leave({ address: "new", movingFrom: "old" }, "new"), "old");
    assert.equal(leave({ address: "new", movingFrom: "old" }, "old"), "new");
    assert.equal(leave({ address: "new" }, "new"), undefined);
  });

  it("is refused when the others could not keep a quorum that they have now", () => {
    const refused = (health: string) =>
      refuseRestart(
        [...health].map((state, i) => ({ name: `m${i}`, learner: false, healthy: state === "+", wanted: true })),
        "m0",
      ) !== undefined;
    assert.deepEqual(["+", "++", "+++", "-++", "++++-", "-+++-"].filter(refused), []);
    assert.ok(["++-", "+++-", "+++--"].every(refused));
  });
});

describe("the wiring of a move", () => {
  let [plain, cluster]: Deployment[] = [];
  before(async () => {
    plain = await deploy();
    cluster = await deploy(moved);
  });

  it("changes no instance", () => {
    const instances = (deployment: Deployment) => deployment.all("Instance").map(({ name, inputs }) => [name, inputs]);
    assert.deepEqual(instances(cluster), instances(plain));
  });

  it("advertises and registers the second addresses, and still names the first", () => {
    const { controlPlanes, workers, advertiseIps } = cluster.outputs;
    for (const { slot, secondaryIp, privateIp } of [...controlPlanes, ...workers]) {
      assert.equal(advertiseIps[slot], secondaryIp);
      assert.notEqual(privateIp, secondaryIp);
    }
    assert.deepEqual(
      cluster.all("TargetGroupAttachment").map(({ inputs }) => inputs.targetId),
      Array(2).fill(controlPlanes[0].secondaryIp),
    );
  });

  it("guards the targets and interfaces, attaches before the steps, and records the move after them", () => {
    const guard = cluster.step("control-plane-secondary-address-guard");
    const [attachment] = cluster.all("NetworkInterfaceAttachment");
    for (const resource of [attachment, ...cluster.all("TargetGroupAttachment")]) {
      cluster.assertOrder(resource, guard, cluster.step("control-plane"));
    }
    cluster.assertOrder(cluster.step("retire"), cluster.one("Parameter", "cluster-record-addresses"));
  });
});
