// The simulation's walks start from a cluster. These strike the `up` that makes it, at each call of its joins.
import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { type Simulated, simulated, tell } from "./support/simulated";

const scriptsIn = (calls: string[]) =>
  calls.flatMap((call) => /^control-plane-(\d).*: (join|configure) $/.exec(call)?.slice(1).join(" ") ?? []);

async function callsOf(c: Simulated, edit = {}): Promise<string[]> {
  const calls: string[] = [];
  c.stack.strike = (call) => void calls.push(call);
  await c.up(edit);
  return calls;
}

describe("control planes", () => {
  simulated(
    "of a new cluster all join before the joined ones are configured",
    async (c) =>
      assert.deepEqual(scriptsIn(await callsOf(c)), ["0 configure", "1 join", "2 join", "1 configure", "2 configure"]),
    { built: false },
  );

  simulated(
    "of a cluster in use are each finished before the next joins",
    async (c) =>
      assert.deepEqual(scriptsIn(await callsOf(c, { controlPlanes: 3 })), [
        "1 join",
        "1 configure",
        "2 join",
        "2 configure",
      ]),
    { controlPlanes: 1 },
  );
});

describe("a first up that is killed at any call from its first join to its last configure", () => {
  for (const eventsEtcd of [false, true])
    for (const controlPlanes of [3, 1])
      it(`${eventsEtcd ? "with" : "without"} an Events etcd, is followed by one for ${controlPlanes}`, async (t) => {
        const settings = { built: false, eventsEtcd };
        let calls: string[];
        await tell(t, async (c) => (calls = await callsOf(c)), settings);
        const [first, last] = [
          calls.findIndex((call) => /: join $/.test(call)),
          calls.findLastIndex((call) => /: configure $/.test(call)),
        ];
        assert.ok(first > 0 && last > first);
        for (let fatal = first; fatal <= last; fatal++) {
          const story = async (c: Simulated) => {
            let made = 0;
            c.stack.strike = () => (made++ === fatal ? (c.stack.kill(), "reply") : undefined);
            await c.upFails(/killed/);
            await c.up({ controlPlanes });
          };
          await tell(t, story, settings);
        }
      });
});
