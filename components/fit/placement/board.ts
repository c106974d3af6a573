// The pods placed so far, and the scheduler's filters for the next one.
import { type Amounts, gpu, resourceNames } from "../input/requests";
import {
  type Demand,
  type Group,
  type OrderedRule,
  type Problem,
  remember,
  type Site,
  type Spread,
  type Tally,
} from "./problem";

/** Whatever is uncertain counts against the pods in a strict reading, and for them in a lenient one. */
export type Reading = "strict" | "lenient";

export interface Move {
  group: Group;
  site: Site;
}

export class Board {
  readonly moves: Move[] = [];
  private readonly room: Amounts[];
  private readonly placed = new Map<Group, number>();
  private readonly tallies = new Map<Tally, Map<number, number>>();
  private readonly inForce = new Map<Group, OrderedRule[]>();

  constructor(
    readonly problem: Problem,
    readonly demand: Demand,
    readonly reading: Reading,
  ) {
    this.room = problem.sites.map(({ node }) => ({ ...(reading === "strict" ? node.least : node.most) }));
  }

  free({ index }: Site): Amounts {
    return this.room[index] as Amounts;
  }

  remaining(group: Group): number {
    return (this.demand.get(group) ?? 0) - (this.placed.get(group) ?? 0);
  }

  remainingIn(groups: Group[]): number {
    return groups.reduce((pods, group) => pods + this.remaining(group), 0);
  }

  unfinished(): Group[] {
    return [...this.demand.keys()].filter((group) => this.remaining(group) > 0);
  }

  /** Pods by domain. An empty domain has no entry. */
  counts(tally: Tally): Map<number, number> {
    return remember(this.tallies, tally, () => new Map());
  }

  /** A lenient reading drops a rule whose answer may rest on pods that are not here, or on daemons coming later. */
  rules(group: Group): OrderedRule[] {
    const certain = ({ rule, selected, selectsItself }: OrderedRule): boolean =>
      selected.every((other) => {
        if (!this.demand.has(other)) return other.role === "surge";
        return other.role !== "daemon" || (rule === "affinity" && !selectsItself);
      });
    return this.reading === "strict"
      ? group.ordered
      : remember(this.inForce, group, () => group.ordered.filter(certain));
  }

  /** How many more of the group's pods the node's resources hold. */
  slots({ requests }: Group, site: Site): number {
    const free = this.free(site);
    let slots = free.pods;
    if (requests.cpu > 0) slots = Math.min(slots, free.cpu / requests.cpu);
    if (requests.memory > 0) slots = Math.min(slots, free.memory / requests.memory);
    if (requests["ephemeral-storage"] > 0)
      slots = Math.min(slots, free["ephemeral-storage"] / requests["ephemeral-storage"]);
    if (requests[gpu] > 0) slots = Math.min(slots, free[gpu] / requests[gpu]);
    return Math.max(0, Math.floor(slots));
  }

  /** A test for whether the tally counts any pod in a node's domain. */
  occupied(tally: Tally): (site: Site) => boolean {
    const counts = this.counts(tally);
    return ({ index }) => counts.size > 0 && counts.has(tally.domainOf[index] ?? -1);
  }

  /** The test for the group's next pod, among its own sites. It holds until the board changes. */
  filter(group: Group): (site: Site) => boolean {
    const barred = group.exclusions
      .filter(({ tally }) => this.counts(tally).size > 0)
      .map(({ tally }) => this.occupied(tally));
    const ordered = this.rules(group).map((rule) => this.satisfies(rule));
    return (site) =>
      this.slots(group, site) > 0 && !barred.some((test) => test(site)) && ordered.every((test) => test(site));
  }

  satisfies(rule: OrderedRule): (site: Site) => boolean {
    if (rule.rule === "spread") return this.withinSkew(rule);
    const { tallies, selectsItself } = rule;
    // The first of some pods that seek each other may go to any node that has the labels.
    if (selectsItself && tallies.every((tally) => this.counts(tally).size === 0)) {
      return ({ index }) => tallies.every(({ domainOf }) => domainOf[index] !== undefined);
    }
    const tests = tallies.map((tally) => this.occupied(tally));
    return (site) => tests.every((test) => test(site));
  }

  place(group: Group, site: Site): void {
    this.moves.push({ group, site });
    this.add(group, site, 1);
  }

  undo(): void {
    const move = this.moves.pop();
    if (move) this.add(move.group, move.site, -1);
  }

  private withinSkew({ tally, maxSkew, minDomains, selectsItself }: Spread): (site: Site) => boolean {
    const counts = this.counts(tally);
    const lowest = counts.size < Math.max(tally.domains, minDomains) ? 0 : Math.min(...counts.values());
    const highest = lowest + maxSkew - Number(selectsItself);
    return ({ index }) => {
      const domain = tally.domainOf[index];
      return domain !== undefined && (counts.get(domain) ?? 0) <= highest;
    };
  }

  private add(group: Group, site: Site, pods: 1 | -1): void {
    const free = this.free(site);
    for (const resource of resourceNames) free[resource] -= pods * group.requests[resource];
    this.placed.set(group, (this.placed.get(group) ?? 0) + pods);
    for (const tally of group.feeds) {
      const domain = tally.domainOf[site.index];
      if (domain === undefined) continue;
      const counts = this.counts(tally);
      const total = (counts.get(domain) ?? 0) + pods;
      if (total > 0) counts.set(domain, total);
      else counts.delete(domain);
    }
  }
}
