import type { Machine } from "./machine";
import { runProbe } from "./network";
import { Scripts } from "./scripts";
import type { World } from "./world";

/** As run.sh does: alone, and to its end whatever becomes of the caller. It ends a join that was left behind. */
export async function runScript(world: World, machine: Machine, name: string, input: object): Promise<string> {
  if (name === "probe") return runProbe(world, machine, input);
  if (name === "aws-query") return world.groups.answer(input["form"]);
  if (name === "patches") return JSON.stringify({ kernel: "1", containerd: "1", imageBuilt: 0, rebootDue: 0 });
  const [ordered, { boots }] = [world.clock.now, machine];
  while (machine.script) {
    if (["init", "join"].includes(machine.script.name)) machine.script.killed = true;
    await machine.script.ended;
  }
  if (machine.boots !== boots) throw new Error("It was ended.");
  const lock = { name, ended: undefined };
  const result = new Scripts(world, machine, lock, ordered)[name](input);
  lock.ended = result.catch(() => undefined).then(() => (machine.script = undefined));
  machine.script = lock;
  return (await result) ?? "";
}
