// The loop that every operation runs under: look, choose one action, act, look again.
import pLimit from "p-limit";
import { machineNamed } from "../../components/model/machine-names";
import { all, Refusal } from "../remote/errors";

export interface Action<Kind extends string> {
  kind: Kind;
  /** The machines that it is for, if any. */
  names: string[];
}

/** Undefined when nothing is left to do. */
export type Decision<Kind extends string> = Action<Kind> | { refusal: string } | undefined;

export type Act<Seen> = (names: string[], seen: Seen) => Promise<unknown>;

export interface Operation<Seen, Kind extends string> {
  look: () => Promise<Seen>;
  /** Pure. */
  plan: (seen: Seen, history: History<Kind>) => Decision<Kind>;
  actions: Record<Kind, Act<Seen>>;
}

interface Named {
  name: string;
}

/** No operation needs one action this often, unless something undoes it. */
const maxRepeats = 10;
const machinesAtOnce = 25;

/** The actions of this run, for those that leave nothing to be seen. They are safe to repeat in the next run. */
export class History<Kind extends string> {
  private readonly actions: Action<Kind>[] = [];
  private readonly kindsByName = new Map<string, Kind[]>();

  get last(): Kind | undefined {
    return this.actions.at(-1)?.kind;
  }

  add(action: Action<Kind>): void {
    this.actions.push(action);
    for (const name of action.names) this.kindsByName.set(name, [...this.of(name), action.kind]);
  }

  /** What was done for one machine. */
  of(name: string): Kind[] {
    return this.kindsByName.get(name) ?? [];
  }

  /** With `since`, only after the last action of that kind. */
  has(kind: Kind, since?: Kind): boolean {
    const latest = (wanted?: Kind): number => this.actions.findLastIndex((action) => action.kind === wanted);
    return latest(kind) > latest(since);
  }

  /** Those of the machines that have not had this kind of action. */
  without<Machine extends Named>(kind: Kind, machines: Machine[]): Machine[] {
    return machines.filter(({ name }) => !this.of(name).includes(kind));
  }

  count({ kind, names }: Action<Kind>): number {
    return this.actions.filter((action) => action.kind === kind && String(action.names) === String(names)).length;
  }
}

/** Gives the observation in which nothing was left to do. */
export async function reconcile<Seen, Kind extends string>(operation: Operation<Seen, Kind>): Promise<Seen> {
  const history = new History<Kind>();
  for (;;) {
    const seen = await operation.look();
    const next = operation.plan(seen, history);
    if (!next) return seen;
    if ("refusal" in next) throw new Refusal(next.refusal);
    if (history.count(next) === maxRepeats) {
      const what = [next.kind, ...next.names].join(" ");
      throw new Refusal(`Something keeps undoing "${what}". Stop it, and run \`pulumi up\` again.`);
    }
    await operation.actions[next.kind](next.names, seen);
    history.add(next);
  }
}

/** One action for all of the machines, unless there are none. */
export function forAll<Kind extends string>(kind: Kind, machines: Named[]): Action<Kind> | undefined {
  return machines.length > 0 ? { kind, names: machines.map(({ name }) => name) } : undefined;
}

/** For work that goes one machine at a time. */
export function forFirst<Kind extends string>(kind: Kind, machines: Named[]): Action<Kind> | undefined {
  return forAll(kind, machines.slice(0, 1));
}

/** An action on the cluster as a whole, if it is due. */
export function when<Kind extends string>(due: boolean, kind: Kind): Action<Kind> | undefined {
  return due ? { kind, names: [] } : undefined;
}

/** Does `work` for an action's machines side by side. */
export function eachName<Seen>(work: (name: string, seen: Seen) => Promise<unknown>): Act<Seen> {
  const limit = pLimit(machinesAtOnce);
  return (names, seen) => all(names.map((name) => limit(() => work(name, seen))));
}

/** The same for machines that the stack wants. */
export function eachOf<Machine extends Named, Seen>(
  machines: Machine[],
  work: (machine: Machine, seen: Seen) => Promise<unknown>,
): Act<Seen> {
  return eachName((name, seen) => work(machineNamed(machines, name), seen));
}
