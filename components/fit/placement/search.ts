// Tries every placement and every order that can make a difference.
import { hostLabel, selectedKeys, topologyKeys, zoneLabel } from "../nodes";
import type { Board } from "./board";
import { hardestFirst } from "./greedy";
import { type Budget, type Group, remember } from "./problem";
import { disprove } from "./proofs";

// Each pod is a level of recursion.
const maxPods = 1000;

/** The groups that must take turns, because a rule of one counts the pods of another. */
function entangled(board: Board, groups: Group[]): Set<Group> {
  return new Set(
    groups.flatMap((group) => {
      const others = board
        .rules(group)
        .flatMap(({ selected }) => selected.filter((other) => other !== group && board.remaining(other) > 0));
      return others.length > 0 ? [group, ...others] : [];
    }),
  );
}

/** The same number for nodes that no rule can tell apart. */
function nodeKinds({ problem, demand }: Board): number[] {
  const zoned = [...demand.keys()].some(({ pod }) => [...selectedKeys(pod), ...topologyKeys(pod)].includes(zoneLabel));
  const kinds = new Map<string, number>();
  return problem.sites.map(({ node }) => {
    const labels = [...node.labels].filter(([key]) => key !== hostLabel && (zoned || key !== zoneLabel));
    return remember(kinds, JSON.stringify([labels, node.machine.taints, node.least, node.most]), () => kinds.size);
  });
}

/** Completes the board and says true, or says false if nothing can. Undefined means that the budget ran out. */
export function search(board: Board, budget: Budget): boolean | undefined {
  const groups = hardestFirst(board.unfinished());
  if (board.remainingIn(groups) > maxPods) return undefined;
  const turns = entangled(board, groups);
  const kinds = nodeKinds(board);
  const contents = kinds.map((): number[] => []);
  const describe = (index: number): string => `${kinds[index]}:${contents[index]?.toSorted().join()}`;
  const deadEnds = new Set<string>();

  function complete(): boolean | undefined {
    const open = groups.filter((group) => board.remaining(group) > 0);
    if (open.length === 0) return true;
    if (!budget.spend(20 * kinds.length)) return undefined;
    const nodes = kinds.map((_, index) => describe(index));
    const state = nodes.toSorted().join(" ");
    if (deadEnds.has(state)) return false;
    deadEnds.add(state);
    if (!budget.spend(open.length * (50 + 5 * kinds.length))) return undefined;
    if (disprove(board).length > 0) return false;

    const waiting = open.filter((group) => turns.has(group));
    for (const group of waiting.length > 0 ? waiting : open.slice(0, 1)) {
      const distinct = new Map(group.sites.filter(board.filter(group)).map((site) => [nodes[site.index], site]));
      for (const site of distinct.values()) {
        board.place(group, site);
        contents[site.index]?.push(groups.indexOf(group));
        const completed = complete();
        if (completed !== false) return completed;
        contents[site.index]?.pop();
        board.undo();
      }
    }
    return false;
  }
  return complete();
}
