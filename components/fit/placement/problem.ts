// Workloads and nodes in the form that the placement works on. Every rule between pods becomes a tally of pods by
// topology domain, which some groups feed and others read.
import type { Amounts } from "../input/requests";
import type { Workload } from "../input/workloads";
import type { PlannedNode } from "../nodes";

export interface Site {
  node: PlannedNode;
  index: number;
}

export interface Topology {
  key: string;
  /** By site index. A node outside every domain has none. */
  domainOf: (number | undefined)[];
  domains: number;
}

export interface Tally extends Topology {
  /** The groups whose pods it counts. */
  fedBy: Group[];
}

/** The pod needs a domain in which the tally is zero. */
export interface Exclusion {
  rule: "host-port" | "anti-affinity";
  tally: Tally;
  /** The port, or the topology key. */
  subject: string;
}

/** The pod needs a domain in which every tally is above zero. They all count the same pods. */
export interface Affinity {
  rule: "affinity";
  tallies: Tally[];
  selected: Group[];
  selectsItself: boolean;
}

export interface Spread {
  rule: "spread";
  tally: Tally;
  selected: Group[];
  selectsItself: boolean;
  maxSkew: number;
  minDomains: number;
}

/** The rules whose answer depends on which pods came first. */
export type OrderedRule = Affinity | Spread;

/** A workload's pods, which are all alike. */
export interface Group extends Workload {
  requests: Amounts;
  /** The nodes that its selectors and tolerations admit. Groups with the same rules share one array. */
  sites: Site[];
  feeds: Set<Tally>;
  exclusions: Exclusion[];
  ordered: OrderedRule[];
}

export interface Problem {
  sites: Site[];
  groups: Group[];
}

/** How many pods of each group must be placed. */
export type Demand = ReadonlyMap<Group, number>;

export function demandOf(groups: Group[]): Map<Group, number> {
  return new Map(groups.map((group) => [group, group.role === "daemon" ? group.sites.length : group.replicas]));
}

/** Work that is left, counted in looks at a node and not in time, so that a verdict never depends on the computer. */
export class Budget {
  constructor(private left: number) {}

  get spent(): boolean {
    return this.left < 0;
  }

  spend(work: number): boolean {
    this.left -= work;
    return this.left >= 0;
  }
}

export function remember<Key, Value>(memory: Map<Key, Value>, key: Key, make: () => Value): Value {
  const known = memory.get(key);
  if (known !== undefined) return known;
  const made = make();
  memory.set(key, made);
  return made;
}
