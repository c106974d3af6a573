// The guards take a listed API server with no Node for a member, so `retire` must outwait the lease of one that left.
import assert from "node:assert/strict";
import { describe } from "node:test";
import { simulated } from "./support/simulated";

describe("a control plane that leaves etcd while it is still among the API's endpoints", () => {
  simulated("keeps its Node until its lease has ended", async (c) => {
    const { clock, etcd } = c.world;
    const leaving = c.machine("control-plane-2");
    let nodeSeenAt = 0;
    c.stack.strike = () => {
      if (etcd.members.some(({ machine }) => machine === leaving)) leaving.listedUntil = clock.now + 25;
      if (c.store.get("nodes", leaving.name)) nodeSeenAt = clock.now;
      return undefined;
    };
    await c.up(c.replacing("control-plane-2"));
    assert.ok(nodeSeenAt >= leaving.listedUntil, `Its Node went ${leaving.listedUntil - nodeSeenAt} s early.`);
  });
});
