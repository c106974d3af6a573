// Placements that never take a pod back: one that packs, and one that behaves like the scheduler.
import type { Taint } from "../../model/fields";
import { tolerates } from "../nodes";
import type { Board } from "./board";
import type { Budget, Group, Site } from "./problem";
import { sum } from "./room";

type Choice = (group: Group, accepts: (site: Site) => boolean) => Site | undefined;

/** Like the scheduler, it tries a refused pod again once others have been placed. Says whether all were. */
function fill(board: Board, queue: Group[], budget: Budget, choose: Choice): boolean {
  for (let waiting = queue; waiting.length > 0;) {
    const refused: Group[] = [];
    for (const group of waiting) {
      if (!budget.spend(group.sites.length + group.feeds.size + group.exclusions.length)) return false;
      const site = choose(group, board.filter(group));
      if (site) board.place(group, site);
      else if (group.ordered.length > 0) refused.push(group);
      else return false;
    }
    if (refused.length === waiting.length) return false;
    waiting = refused;
  }
  return true;
}

/** Completes the board, or leaves it as it was. */
function attempt(board: Board, budget: Budget, choose: Choice): boolean {
  const groups = hardestFirst(board.unfinished());
  const pods = board.remainingIn(groups);
  // Also keeps an absurd replica count from becoming a list.
  if (pods > sum(board.problem.sites.map((site) => board.free(site).pods))) return false;
  const start = board.moves.length;
  if (fill(board, podsOf(board, groups), budget, choose)) return true;
  while (board.moves.length > start) board.undo();
  return false;
}

function podsOf(board: Board, groups: Group[]): Group[] {
  return groups.flatMap((group) => new Array<Group>(board.remaining(group)).fill(group));
}

/** Those with the fewest nodes to choose from, then with rules between pods, then the largest. */
export function hardestFirst(groups: Group[]): Group[] {
  const bound = ({ exclusions, ordered }: Group): number => Number(exclusions.length + ordered.length > 0);
  // A core weighs as much as 2 GiB.
  const size = ({ requests }: Group): number => requests.cpu / 1000 + requests.memory / 2 ** 31;
  return groups.toSorted((a, b) => a.sites.length - b.sites.length || bound(b) - bound(a) || size(b) - size(a));
}

export function pack(board: Board, budget: Budget): boolean {
  return attempt(board, budget, ({ sites }, accepts) => sites.find(accepts));
}

/** The scheduler's main scores: no PreferNoSchedule taint, then the emptiest node, with CPU and memory used evenly. */
function score(board: Board, { requests, pod }: Group, site: Site, taints: Taint[]): number {
  const { most } = site.node;
  const free = board.free(site);
  const shunned = taints.length > 0 && taints.some((taint) => !tolerates(pod, taint)) ? 3 : 0;
  if (most.cpu === Infinity) return free.pods / most.pods - shunned;
  const cpu = (free.cpu - requests.cpu) / most.cpu;
  const memory = (free.memory - requests.memory) / most.memory;
  return (cpu + memory) / 2 - Math.abs(cpu - memory) / 2 - shunned;
}

// In a large cluster the scheduler too scores only some of the nodes, and goes on from there for the next pod.
const nodesToScore = 100;

function emptiest(board: Board, noise: () => number): Choice {
  let next = 0;
  // Machines have too many shapes for the runtime to read them quickly in the loop below.
  const taints = board.problem.sites.map(({ node }) => node.machine.taints);
  return (group, accepts) => {
    const { sites } = group;
    let [best, highest]: [Site | undefined, number] = [undefined, -Infinity];
    for (let seen = 0, scored = 0; seen < sites.length && scored < nodesToScore; seen++) {
      const site = sites[next++ % sites.length];
      if (!site || !accepts(site)) continue;
      scored++;
      const points = score(board, group, site, taints[site.index] ?? []) + noise();
      if (points > highest) [best, highest] = [site, points];
    }
    return best;
  };
}

export function balance(board: Board, budget: Budget): boolean {
  return attempt(
    board,
    budget,
    emptiest(board, () => 0),
  );
}

/**
 * One way in which the scheduler might go. Even trials take the workloads as they are written, and odd ones in
 * random orders. The noise stands for ties and for the scores that are left out, such as preferred affinity.
 */
export function imitateScheduler(board: Board, trial: number, budget: Budget): boolean {
  let state = 1 + trial * 7919;
  const random = (): number => (state = (Math.imul(state, 1664525) + 1013904223) >>> 0) / 2 ** 32;
  const keyed = board.unfinished().map((group) => ({ group, key: trial % 2 === 0 ? 0 : random() }));
  const groups = keyed.sort((a, b) => a.key - b.key).map(({ group }) => group);
  const noise = trial < 2 ? 0.01 : 0.25;
  return fill(
    board,
    podsOf(board, groups),
    budget,
    emptiest(board, () => random() * noise),
  );
}
