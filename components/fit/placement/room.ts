// An upper bound on how many more pods of one group can be placed, whatever the others do.
import type { Board } from "./board";
import type { Affinity, Exclusion, Group, OrderedRule, Site, Spread, Topology } from "./problem";

export interface Room {
  pods: number;
  /** The rule that sets the bound. With none, it is the nodes' resources. */
  limit?: Exclusion | OrderedRule;
  /** The bound for each of the group's sites. */
  bySite: number[];
}

export const sum = (numbers: number[]): number => numbers.reduce((total, one) => total + one, 0);

function byDomain({ domainOf, domains }: Topology, sites: Site[], bySite: number[]): number[] {
  const totals = new Array<number>(domains).fill(0);
  sites.forEach(({ index }, position) => {
    const domain = domainOf[index];
    if (domain !== undefined) totals[domain] = (totals[domain] ?? 0) + (bySite[position] ?? 0);
  });
  return totals;
}

/** The pods of other groups that the rule will count, and that are still to come. */
function awaited(board: Board, group: Group, { selected }: OrderedRule): number {
  return sum(selected.map((other) => (other === group ? 0 : Math.max(0, board.remaining(other)))));
}

/** One pod in each domain. A node without the label is in none, and the rule does not bind there. */
function apart({ tally }: Exclusion, sites: Site[], bySite: number[]): number {
  const totals = byDomain(tally, sites, bySite);
  return totals.filter(Boolean).length + sum(bySite) - sum(totals);
}

/** With nobody else to follow, the pods follow the first of them. */
function together(board: Board, group: Group, rule: Affinity, bySite: number[]): number {
  if (awaited(board, group, rule) > 0 || rule.tallies.some((tally) => board.counts(tally).size > 0)) return Infinity;
  return Math.min(...rule.tallies.map((tally) => Math.max(0, ...byDomain(tally, group.sites, bySite))));
}

/** No domain gets further ahead than `maxSkew` of the one that can hold the fewest. */
function even(board: Board, group: Group, rule: Spread, bySite: number[]): number {
  const totals = byDomain(rule.tally, group.sites, bySite);
  if (!rule.selectsItself) return sum(totals);
  const counts = board.counts(rule.tally);
  const present = (domain: number): number => counts.get(domain) ?? 0;
  const lowest = Math.min(...totals.map((total, domain) => total + present(domain))) + awaited(board, group, rule);
  const highest = rule.maxSkew + (totals.length < rule.minDomains ? 0 : lowest);
  return sum(totals.map((total, domain) => Math.min(total, Math.max(0, highest - present(domain)))));
}

export function roomFor(board: Board, group: Group): Room {
  const { sites, role } = group;
  const bySite = sites.map((site) => Math.min(board.slots(group, site), role === "daemon" ? 1 : Infinity));
  const room: Room = { pods: sum(bySite), bySite };
  const lower = (limit: Room["limit"], pods: number): void => {
    if (pods < room.pods) Object.assign(room, { pods, limit });
  };
  const cap = (limit: Room["limit"], most: (site: Site) => number): void => {
    sites.forEach((site, position) => (bySite[position] = Math.min(bySite[position] ?? 0, most(site))));
    lower(limit, sum(bySite));
  };
  for (const exclusion of group.exclusions) {
    const { tally } = exclusion;
    const [occupied, alone] = [board.occupied(tally), group.feeds.has(tally)];
    cap(exclusion, (site) => (occupied(site) ? 0 : alone && tally.domainOf[site.index] !== undefined ? 1 : Infinity));
    if (alone && tally.domains < board.problem.sites.length) lower(exclusion, apart(exclusion, sites, bySite));
  }
  for (const rule of board.rules(group)) {
    if (rule.rule === "affinity" && awaited(board, group, rule) === 0) {
      const satisfies = board.satisfies(rule);
      cap(rule, (site) => (satisfies(site) ? Infinity : 0));
    }
    lower(rule, rule.rule === "spread" ? even(board, group, rule, bySite) : together(board, group, rule, bySite));
  }
  return room;
}
