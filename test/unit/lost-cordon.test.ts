// The stack lifts its own cordons, and no one else's, even after the ledger is lost.
import assert from "node:assert/strict";
import { describe } from "node:test";
import { ledgerKey } from "../simulation/cluster/store";
import { type Simulated, simulated } from "./support/simulated";

/** Kills the `up` of an edit once it has cordoned a Node, and then deletes the ledger. */
async function loseLedgerDuring(c: Simulated, edit: Partial<Simulated["settings"]>): Promise<void> {
  const cordoned = () => c.store.list("nodes").some(({ spec }) => spec.unschedulable);
  c.stack.strike = () => (cordoned() ? (c.stack.kill(), "reply") : undefined);
  await c.upFails(/killed/, edit);
  c.stack.strike = () => undefined;
  assert.ok(cordoned());
  c.store.delete("configmaps", ledgerKey);
}

describe("a cordon whose ledger is lost", () => {
  simulated("is lifted when the upgrade is finished", async (c) => {
    await loseLedgerDuring(c, { kubernetesVersion: "1.34.0" });
    await c.up();
  });

  simulated("is lifted when a worker's removal is reverted", async (c) => {
    const { pools } = c.settings;
    await loseLedgerDuring(c, { pools: { general: 1 } });
    await c.up({ pools });
  });

  simulated("stays if a person set it", async (c) => {
    const { name } = c.machine("general-0");
    c.store.put("nodes", name, { spec: { unschedulable: true } });
    c.store.delete("configmaps", ledgerKey);
    await c.up();
    assert.equal(c.store.get("nodes", name).spec.unschedulable, true);
    c.store.put("nodes", name, { spec: { unschedulable: null } });
  });
});
