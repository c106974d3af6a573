import assert from "node:assert/strict";
import { it } from "node:test";
import { setImmediate as tick } from "node:timers/promises";
import { systemClock } from "../../scripts/remote/clock";
import { showing } from "../../scripts/remote/log";

it("a long wait says what it is for every 15 s, with secrets hidden, and stops with the work", async (t) => {
  t.mock.timers.enable({ apis: ["setInterval", "Date"] });
  const written = t.mock.method(process.stderr, "write", () => true);
  const pass = (seconds: number) => (t.mock.timers.tick(seconds * 1000), tick());
  const said = () =>
    written.mock.calls.map((call) => call.arguments[0]).filter((text) => String(text).startsWith("a: "));
  let finish: (result: string) => void;
  const lines = ["a: one", undefined, "a: abcdef.0123456789abcdef"];
  const shown = showing(
    systemClock,
    new Promise((resolve) => (finish = resolve)),
    async () => lines.shift() ?? assert.fail(),
  );
  await pass(14);
  assert.deepEqual(said(), []);
  for (const seconds of [1, 15, 15]) await pass(seconds);
  finish("done");
  assert.equal(await shown, "done");
  lines.push("a: late");
  await pass(15);
  assert.deepEqual(said(), ["a: one (15 s)\n", "a: [redacted] (45 s)\n"]);
});
