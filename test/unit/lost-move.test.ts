// Only the ledger says that a move is under way. These lose it, and kill the `up`, at each call of a move.
import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { ledgerKey } from "../simulation/cluster/store";
import { type Simulated, tell } from "./support/simulated";

/** Notes the address that each kube-proxy finds on its Node when it starts. It never looks again. */
function watchProxies(c: Simulated) {
  const found = new Map<string, string>();
  return () =>
    (c.store?.list("pods") ?? [])
      .filter(({ metadata }) => metadata.labels["k8s-app"] === "kube-proxy")
      .map(({ metadata, spec }) => {
        const { address } = c.store.get("nodes", spec.nodeName).status.addresses[0];
        if (!found.has(metadata.uid)) found.set(metadata.uid, address);
        return [found.get(metadata.uid), address];
      });
}

describe("a move that is killed at any call, and loses the ledger", () => {
  for (const slot of ["control-plane-1", "general-0"])
    for (const advertiseOn of ["secondary", "primary"] as const)
      it(`of ${slot} is ${advertiseOn === "primary" ? "reverted" : "finished"} by the next up`, async (t) => {
        const settings = { secondInterface: true, eventsEtcd: true, pools: { general: 1 } };
        const move = { advertiseOn: "secondary" } as const;
        const calls: string[] = [];
        const rehearse = async (c: Simulated) => {
          c.stack.strike = (call) => void calls.push(call);
          await c.up(move);
        };
        await tell(t, rehearse, settings);
        const first = calls.findIndex((call) => call.startsWith(slot) && call.endsWith(": move "));
        const last = calls.findIndex((call, index) => index > first && /^DELETE .*flannel/.test(call));
        assert.ok(first > 0 && last > first);
        for (let fatal = first; fatal <= last; fatal++) {
          const story = async (c: Simulated) => {
            const proxies = watchProxies(c);
            let made = 0;
            c.stack.strike = () => (proxies(), made++ === fatal ? (c.stack.kill(), "reply") : undefined);
            await c.upFails(/killed/, move);
            await c.world.clock.sleep(120);
            c.store.delete("configmaps", ledgerKey);
            await c.up({ advertiseOn });
            assert.equal(proxies().length, 4);
            for (const [found, address] of proxies()) assert.equal(found, address, "kube-proxy has an old address.");
          };
          await tell(t, story, settings).catch((error: Error) =>
            assert.fail(`After ${calls[fatal]}: ${error.message}`),
          );
        }
      });
});
