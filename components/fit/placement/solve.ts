// Decides a demand: with a placement, with a proof that there is none, or not at all.
import { Board, type Reading } from "./board";
import { balance, pack } from "./greedy";
import type { Budget, Demand, Problem } from "./problem";
import { disprove, type Proof, shortage } from "./proofs";
import { search } from "./search";

export interface Outcome {
  verdict: "fits" | "does-not-fit" | "undecided";
  /** Complete if it fits. With proofs it holds only the daemons, which is the state that they describe. */
  board: Board;
  proofs: Proof[];
}

/** Daemons have no choice of node, so they go first. Stops at one that lacks room on any of its nodes. */
export function placeDaemons(board: Board): Proof[] {
  for (const group of board.unfinished().filter(({ role }) => role === "daemon")) {
    const proofs = shortage(board, group);
    if (proofs.length > 0) return proofs;
    for (const site of group.sites) board.place(group, site);
  }
  return [];
}

export function solve(problem: Problem, demand: Demand, reading: Reading, budget: Budget): Outcome {
  const board = new Board(problem, demand, reading);
  if (!budget.spend(demand.size * (problem.sites.length + 20))) return { verdict: "undecided", board, proofs: [] };
  const daemons = placeDaemons(board);
  if (daemons.length > 0) return { verdict: "does-not-fit", board, proofs: daemons };
  // Most demands fit easily, and packing shows that sooner than the proofs fail.
  if (pack(board, budget)) return { verdict: "fits", board, proofs: [] };
  const proofs = disprove(board);
  if (proofs.length > 0) return { verdict: "does-not-fit", board, proofs };
  if (balance(board, budget)) return { verdict: "fits", board, proofs };
  const found = search(board, budget);
  if (found === false)
    return { verdict: "does-not-fit", board, proofs: [{ by: "search", groups: board.unfinished() }] };
  return { verdict: found ? "fits" : "undecided", board, proofs };
}
