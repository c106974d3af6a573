// Counting arguments that show that a board cannot be completed.
import { type Resource, resourceNames } from "../input/requests";
import type { Board } from "./board";
import { type Exclusion, type Group, remember, type Site, type Tally } from "./problem";
import { type Room, roomFor, sum } from "./room";

/** `groups` are the ones that cannot all run. */
export type Proof = { groups: Group[] } & (
  | { by: "room"; group: Group; room: Room }
  | { by: "total"; resource: Resource; needed: number; available: number; nodes: number }
  | { by: "size"; resource: Resource; size: number; needed: number; available: number }
  | { by: "rivalry"; exclusion: Exclusion; needed: number; available: number }
  | { by: "search" }
);

/** Groups whose pods all exclude one another need a domain for each pod. */
function rivalry(board: Board, groups: Group[]): Proof | undefined {
  const contests = new Map<Tally, { exclusion: Exclusion; rivals: Set<Group> }>();
  for (const group of groups) {
    for (const exclusion of group.exclusions.filter(({ tally }) => group.feeds.has(tally))) {
      remember(contests, exclusion.tally, () => ({ exclusion, rivals: new Set<Group>() })).rivals.add(group);
    }
  }
  for (const [tally, { exclusion, rivals }] of contests) {
    if (rivals.size < 2) continue;
    const reach = [...new Set([...rivals].map(({ sites }) => sites))].flat();
    const domains = new Set(reach.map(({ index }) => tally.domainOf[index]));
    if (domains.has(undefined)) continue;
    for (const taken of board.counts(tally).keys()) domains.delete(taken);
    const needed = board.remainingIn([...rivals]);
    if (needed > domains.size)
      return { by: "rivalry", groups: [...rivals], exclusion, needed, available: domains.size };
  }
  return undefined;
}

/** The groups that are confined to some nodes ask for more than those have free. */
function total(board: Board, groups: Group[], sites: Site[]): Proof | undefined {
  for (const resource of resourceNames) {
    const asking = groups.filter(({ requests }) => requests[resource] > 0);
    const needed = sum(asking.map((group) => board.remaining(group) * group.requests[resource]));
    const smallest = asking.reduce((least, { requests }) => Math.min(least, requests[resource]), Infinity);
    // What is too small for any of the pods is lost.
    const available = sum(sites.map((site) => board.free(site)[resource]).filter((free) => free >= smallest));
    if (needed > available) return { by: "total", groups: asking, resource, needed, available, nodes: sites.length };
  }
  return undefined;
}

// Leaving some out only weakens the arguments, and trying all would take the square of their number.
const maxNodeSets = 30;
const maxSizes = 10;

/** There are more pods of some size or larger than the nodes have places of that size. */
function large(board: Board, groups: Group[], sites: Site[]): Proof | undefined {
  for (const resource of ["cpu", "memory"] as const) {
    const sizes = [...new Set(groups.map(({ requests }) => requests[resource]))].filter(Boolean).sort((a, b) => b - a);
    for (const size of sizes.slice(0, maxSizes)) {
      const asking = groups.filter(({ requests }) => requests[resource] >= size);
      const needed = board.remainingIn(asking);
      const available = sum(sites.map((site) => Math.floor(board.free(site)[resource] / size)));
      if (needed > available) return { by: "size", groups: asking, resource, size, needed, available };
    }
  }
  return undefined;
}

function crowding(board: Board, groups: Group[]): Proof | undefined {
  const sets = [...new Set(groups.map(({ sites }) => sites))];
  for (const sites of [...sets.slice(0, maxNodeSets), [...new Set(sets.flat())]]) {
    const inside = new Set(sites);
    const confined = new Set(sets.filter((other) => other.every((site) => inside.has(site))));
    const crowd = groups.filter((group) => confined.has(group.sites));
    const proof = total(board, crowd, sites) ?? large(board, crowd, sites);
    if (proof) return proof;
  }
  return undefined;
}

export function shortage(board: Board, group: Group): Proof[] {
  const room = roomFor(board, group);
  return room.pods < board.remaining(group) ? [{ by: "room", groups: [group], group, room }] : [];
}

const maxProofs = 50;

/** The first groups that fail by themselves, or else one reason why several fail together. */
export function disprove(board: Board): Proof[] {
  const groups = board.unfinished();
  const alone: Proof[] = [];
  for (const group of groups) if (alone.length < maxProofs) alone.push(...shortage(board, group));
  if (alone.length > 0 || groups.length < 2) return alone;
  const joint = rivalry(board, groups) ?? crowding(board, groups);
  return joint ? [joint] : [];
}
