// One cluster's life, by its seed: edits, faults that strike the `up`, and the way back to a whole cluster.
import assert from "node:assert/strict";
import { World } from "./cluster/world";
import { edits } from "./edits";
import { faults } from "./faults";
import { assertKeysWhole, keyEdits } from "./keys";
import { Random } from "./random";
import { assertWhole, recover, tidyNodes } from "./recovery";
import { awaitPoolWhole, firstScaling, refusedEdits, scalingEdits, scalingFaults } from "./scaling";
import { firstSettings, type Settings, Stack } from "./stack";

const operations = 10;

/** One walk in this many has a scaling pool. */
const scalingEvery = 6;

/** And one in this many rotates its keys and changes its issuer. */
const rotatingEvery = 4;

export type Counts = World["counts"];

export interface Outcome {
  seed: number;
  counts: Counts;
  failure?: string;
  /** Since the cluster was last whole. */
  trace: string[];
}

class Walk {
  readonly world: World;
  private readonly stack: Stack;

  private readonly edits: typeof edits;
  private readonly faults: typeof faults;

  constructor(
    private readonly random: Random,
    private readonly scales: boolean,
    rotates: boolean,
  ) {
    const allowed = Object.fromEntries(Object.entries(edits).filter(([name]) => !refusedEdits.includes(name)));
    this.edits = scales ? allowed : edits;
    this.faults = scales ? { ...faults, ...scalingFaults } : faults;
    this.world = Object.assign(new World(random), { rotates });
    this.stack = new Stack(this.world);
  }

  async run(): Promise<void> {
    const { random, world, stack } = this;
    let settings: Settings = {
      ...firstSettings,
      scaling: this.scales ? firstScaling : undefined,
      controlPlanes: random.pick([1, 3, 3, 5]),
      eventsEtcd: random.chance(0.3),
    };
    assert.equal((await stack.up(settings)).error, undefined);
    const spec = { selector: { matchLabels: { "k8s-app": "web" } } };
    world.served.put("poddisruptionbudgets", "default/web", { spec });
    world.served.put("secrets", "default/app", { encryptedWith: 0 });
    for (let done = 0; done < operations; done++) {
      world.trace.length = 0;
      world.snapshots.set(`s3://bucket/${world.nextNumber()}.db`, world.served.copy());
      const ledgersLost = world.counts["fault: a deleted ledger"];
      const past = await this.operate(settings);
      await this.endFaults();
      settings = await recover(world, stack, past);
      // A restore that was given up may have stopped only a minority.
      world.etcd ??= world.machines.find(({ serves }) => serves)?.etcd.main.cluster;
      if (ledgersLost !== world.counts["fault: a deleted ledger"]) tidyNodes(world, stack);
      assertWhole(world, stack, settings);
      assertKeysWhole(world, stack, settings);
      world.served.delete("validatingwebhookconfigurations", "policy");
      await awaitPoolWhole(world, stack, settings);
      assert.equal(world.broken, undefined);
    }
  }

  private edit(settings: Settings): Settings {
    const usual = this.scales && this.random.chance(0.6) ? scalingEdits : this.edits;
    const table = this.world.rotates && this.random.chance(0.5) ? keyEdits : usual;
    const name = this.random.pick(Object.keys(table));
    const changes = table[name](settings, this.world, this.stack);
    if (!changes) return this.edit(settings);
    this.world.count(`edit: ${name}`);
    const edited = { ...settings, ...changes };
    return this.random.chance(0.3) ? this.edit(edited) : edited;
  }

  /** Gives each stack file that it has had, from `start` on. */
  private async operate(start: Settings): Promise<Settings[]> {
    const past = [start, this.edit(start)];
    for (;;) {
      const { error } = await this.faultedUp(past.at(-1));
      const next = error ? this.random.pick(["retry", "revert", "edit again"]) : "retry";
      if (error) this.world.count(`then: ${next}`);
      if (next === "revert") past.push(this.allowed(start));
      if (next === "edit again") past.push(this.edit(past.at(-1)));
      if (!error || this.random.chance(0.5)) return past;
    }
  }

  /** The preview refuses to take a recorded version back, and to remove an interface that the cluster is on. */
  private allowed(settings: Settings): Settings {
    const { kubernetesVersion, advertiseOn } = this.stack.record;
    return { ...settings, kubernetesVersion, secondInterface: settings.secondInterface || advertiseOn === "secondary" };
  }

  private async faultedUp(settings: Settings) {
    const { random, world, stack } = this;
    const [rate, allowed] = [random.pick([0.3, 0.1, 0.03]), random.pick([1, 1, 2, 3])];
    const size = Math.max(world.etcd?.voters.length ?? 0, settings.controlPlanes);
    let struck = 0;
    stack.strike = (call) => {
      if (struck >= allowed || !random.chance(rate)) return undefined;
      const name = random.pick(Object.keys(this.faults));
      struck++;
      this.world.count(`fault: ${name}`);
      world.note(`FAULT: ${name}, at ${call}`);
      return this.faults[name](world, stack, call);
    };
    const outcome = await stack.up(settings);
    [stack.strike, stack.deletesAnyway] = [() => undefined, false];
    if (struck > 0)
      for (const what of ["faulted", `size: ${size >= 5 ? 5 : size >= 3 ? 3 : 1}`]) this.world.count(what);
    return outcome;
  }

  /** A machine without power stays so until someone is told to start it, and a webhook stays down. */
  private async endFaults(): Promise<void> {
    const { world } = this;
    await world.clock.sleep(30);
    world.calms++;
    world.groups.shortage = false;
    for (const machine of world.machines) [machine.cutOff, machine.slow] = [undefined, false];
    world.note("the faults stop");
  }
}

export async function walk(seed: number): Promise<Outcome> {
  const life = new Walk(new Random(seed), seed % scalingEvery === 0, seed % rotatingEvery === 0);
  const { world } = life;
  const [{ write }, { stackTraceLimit }] = [process.stderr, Error];
  // The steps' progress goes into the trace. Their many errors are cheaper without a stack.
  process.stderr.write = (text) => (world.note(`  ${String(text).trimEnd()}`), true);
  Error.stackTraceLimit = 0;
  const failure = await world.clock.run(life.run()).catch((error: Error) => error.message);
  [process.stderr.write, Error.stackTraceLimit] = [write, stackTraceLimit];
  return { seed, counts: world.counts, failure: failure || undefined, trace: failure ? world.trace : [] };
}

export function report({ seed, failure, trace }: Outcome): string {
  return [...trace, `Seed ${seed}: ${failure}`, `Repeat it with: npm run test:simulation -- --seed ${seed}`].join("\n");
}
