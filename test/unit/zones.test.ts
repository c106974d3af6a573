import assert from "node:assert/strict";
import { describe, it } from "node:test";
import fc from "fast-check";
import { overlap } from "../../components/model/cidr";
import { chooseZones, maxZones, subnetCidr } from "../../components/model/zones";
import { anyCidr, bounds, seeded } from "./support/property";

describe("subnets", () => {
  it("keep their stored ranges", () => {
    assert.deepEqual(
      [0, 1, 5].map((index) => subnetCidr("10.0.0.0/16", index)),
      ["10.0.0.0/21", "10.0.8.0/21", "10.0.40.0/21"],
    );
  });

  it("are aligned, disjoint, inside the VPC and large enough for a load balancer", () => {
    fc.assert(
      fc.property(anyCidr(16, 22), (vpc) => {
        const [start, end] = bounds(vpc);
        let free = start;
        for (let index = 0; index < maxZones; index++) {
          const [first, last] = bounds(subnetCidr(vpc, index));
          const size = last - first + 1;
          assert.ok(first >= free && last <= end && size >= 32 && first % size === 0, subnetCidr(vpc, index));
          free = last + 1;
        }
      }),
      seeded,
    );
  });
});

describe("overlap", () => {
  it("is true exactly when two ranges share an address", () => {
    fc.assert(
      fc.property(anyCidr(0, 4), anyCidr(0, 32), (a, b) => {
        const shared = bounds(a)[0] <= bounds(b)[1] && bounds(b)[0] <= bounds(a)[1];
        assert.deepEqual([overlap(a, b), overlap(b, a)], [shared, shared]);
      }),
      seeded,
    );
  });
});

describe("chooseZones", () => {
  const some = fc.shuffledSubarray([..."abcdef"]);

  it("takes the first zones by name for a count, and a list as it is written", () => {
    assert.deepEqual(chooseZones(2, [], ["c", "a", "b"]), ["a", "b"]);
    assert.deepEqual(chooseZones(["c", "a", "c"], [], ["a", "b", "c"]), ["c", "a"]);
  });

  it("keeps each zone in use in its place, and so its subnet, whatever is wanted or offered", () => {
    fc.assert(
      fc.property(fc.oneof(fc.integer({ min: 1, max: maxZones }), some), some, some, (wanted, inUse, offered) => {
        const chosen = chooseZones(wanted, inUse, offered);
        assert.deepEqual(chosen.slice(0, inUse.length), inUse);
        assert.equal(new Set(chosen).size, chosen.length);
        assert.deepEqual(chooseZones(wanted, chosen, offered), chosen);
      }),
      seeded,
    );
  });

  it("adds offered zones until there are enough", () => {
    assert.deepEqual(chooseZones(3, ["d", "b"], ["a", "b", "c"]), ["d", "b", "a"]);
    assert.deepEqual(chooseZones(3, [], ["a"]), ["a"]);
  });
});
