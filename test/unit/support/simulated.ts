// One simulated cluster, for a test that provokes one situation.
import assert from "node:assert/strict";
import { it, type TestContext } from "node:test";
import type { Machine } from "../../simulation/cluster/machine";
import { World } from "../../simulation/cluster/world";
import { replacing } from "../../simulation/edits";
import { Random } from "../../simulation/random";
import { assertWhole } from "../../simulation/recovery";
import { assertPoolWhole } from "../../simulation/scaling";
import { firstSettings, type Settings, Stack } from "../../simulation/stack";

export class Simulated {
  readonly world = new World(new Random(1));
  readonly stack = new Stack(this.world);

  constructor(public settings: Settings) {}

  get store() {
    return this.world.served;
  }

  /** The oldest, if the slot has two. */
  machine(slot: string): Machine {
    return this.world.machines.find((machine) => machine.slot === slot);
  }

  replacing = (slot: string) => replacing(this.settings, [slot], this.world);
  converging = () => ({ converge: this.settings.converge + 1 });

  restoring(): Partial<Settings> {
    this.world.snapshots.set("now", this.world.etcd.store.copy());
    return { restore: { id: "now", snapshot: "now" } };
  }

  async up(edit: Partial<Settings> = {}): Promise<void> {
    assert.equal(await this.tryUp(edit), undefined, this.world.trace.slice(-30).join("\n"));
  }

  async upFails(message: RegExp, edit: Partial<Settings> = {}): Promise<void> {
    assert.match((await this.tryUp(edit)) ?? "It succeeded.", message);
  }

  async statusSays(message: RegExp): Promise<void> {
    await this.world.clock.sleep(60);
    assert.match(await this.stack.status(this.settings), message);
  }

  private async tryUp(edit: Partial<Settings>): Promise<string | undefined> {
    this.settings = { ...this.settings, ...edit };
    const { error } = await this.stack.up(this.settings);
    await this.world.clock.sleep(30);
    return error;
  }
}

type Story = (cluster: Simulated) => Promise<unknown>;
type Start = Partial<Settings> & { built?: boolean };

/** `story` starts with a cluster unless `built` is false, and must leave one that is whole. */
export async function tell(t: TestContext, story: Story, { built = true, ...settings }: Start = {}): Promise<void> {
  const cluster = new Simulated({ ...firstSettings, ...settings });
  const { world, stack } = cluster;
  const { mock } = t.mock.method(process.stderr, "write", (text) => (world.note(String(text).trimEnd()), true));
  const life = async () => {
    if (built) await cluster.up();
    await story(cluster);
    await cluster.statusSays(/^$/);
    assertWhole(world, stack, cluster.settings);
    assertPoolWhole(world, stack, cluster.settings);
    assert.equal(world.broken, undefined);
  };
  await world.clock.run(life()).finally(() => mock.restore());
}

export function simulated(title: string, story: Story, start?: Start): void {
  it(title, (t) => tell(t, story, start));
}
