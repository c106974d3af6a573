import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { it } from "node:test";
import { mutants, pathOf } from "../simulation/mutants";
import { report, walk } from "../simulation/walk";

it("the engine keeps its promises through the simulation's first walks", async () => {
  let faulted = 0;
  for (let seed = 1; seed <= 20; seed++) {
    const outcome = await walk(seed);
    assert.ok(!outcome.failure, report(outcome));
    faulted += outcome.counts.faulted;
  }
  assert.ok(faulted > 100);
});

it("a seed gives the same walk each time", async () => assert.deepEqual(await walk(3), await walk(3)));

it("each mutant still applies to the engine", () => {
  for (const [file, from] of Object.values(mutants).flat()) {
    assert.equal(readFileSync(pathOf(file), "utf8").split(from).length, 2, `${file} must have this once: ${from}`);
  }
});
