// The verdict on placing every pod. A placement must hold in the strict reading, and a refusal in the lenient one.
import { error, type Finding, unknown, warning } from "../model/findings";
import { earlyAffinities, seeksOthers } from "./arrival";
import { explain, titles } from "./explain";
import { type Plan, smallestFixes } from "./fixes";
import { surgeOf, type Workload } from "./input/workloads";
import { kernelPercent } from "./nodes";
import { Board } from "./placement/board";
import { compile } from "./placement/compile";
import { imitateScheduler } from "./placement/greedy";
import { Budget, demandOf, type Group, type Problem } from "./placement/problem";
import { type Outcome, placeDaemons, solve } from "./placement/solve";
import { blockedRollouts, surgesFirst } from "./rollouts";
import { isSystem, systemPath } from "./system-pods";

const work = { verdict: 16e6, followUps: 4e6, trials: 4e6 };
const maxTrials = 64;

/** A finding about several releases goes to the last, which is the one that would be left waiting. */
function pathOf(problem: Problem, groups: Group[]): string {
  const involved = new Set(groups);
  return problem.groups.findLast((group) => involved.has(group))?.object.path ?? systemPath;
}

/** Drops the groups that a search's refusal does not need, so that the finding names the ones that clash. */
function narrow(outcome: Outcome, budget: Budget): Outcome {
  if (outcome.proofs[0]?.by !== "search") return outcome;
  return outcome.proofs[0].groups.reduce((smallest, dropped) => {
    if (budget.spent) return smallest;
    const { problem, demand } = smallest.board;
    const fewer = solve(problem, new Map([...demand].filter(([group]) => group !== dropped)), "lenient", budget);
    return fewer.verdict === "does-not-fit" ? fewer : smallest;
  }, outcome);
}

function refusals(plan: Plan, outcome: Outcome, budget: Budget): Finding[] {
  const { board, proofs } = narrow(outcome, new Budget(work.followUps));
  const all = [...outcome.board.demand.keys()];
  const fixed = all.filter((group) => group.role === "daemon" || isSystem(group.object));
  return proofs.map((proof) => {
    const { code, problem, fix } = explain(board, proof);
    // With one proof, a fix must make everything fit. With several, it can only answer for its own.
    const needed = proofs.length === 1 ? all : [...new Set([...fixed, ...proof.groups])];
    const culprits = proof.groups.filter((group) => !isSystem(group.object));
    const fixes = [...smallestFixes(plan, board.problem, needed, culprits, budget), fix].join(", or ");
    return error(
      code,
      pathOf(board.problem, proof.groups),
      `${problem} ${fixes.replace(/^./, (first) => first.toUpperCase())}.`,
    );
  });
}

const hasRoom = (board: Board, group: Group): boolean => group.sites.some(board.filter(group));

/** A task is refused only if it cannot run beside what is sure to be there: for a post-install hook, its release. */
function taskRefusals(plan: Plan, problem: Problem, lasting: Group[], tasks: Group[]): Finding[] {
  const [budget, fixing] = [new Budget(work.followUps), new Budget(work.followUps)];
  return tasks.flatMap((task) => {
    const { phase, path } = task.object;
    const present = lasting.filter(
      (group) => isSystem(group.object) || (phase === "after" && group.object.path === path),
    );
    const outcome = budget.spent ? undefined : solve(problem, demandOf([...present, task]), "lenient", budget);
    if (outcome?.verdict === "does-not-fit") return refusals(plan, outcome, fixing);
    if (outcome?.verdict === "fits") return [];
    return [unknown("fit-undecided", path, `The search for room for ${task.object.title} reached its limit.`)];
  });
}

/** A refusal ignores the affinity of a task for pods that may be absent. A fit must show that it can join them. */
function unjoined(problem: Problem, lasting: Group[], tasks: Group[]): Finding[] {
  const budget = new Budget(work.followUps);
  return tasks
    .filter((task) => seeksOthers(task))
    .filter((task) => solve(problem, demandOf([...lasting, task]), "strict", budget).verdict !== "fits")
    .map(({ object: { path, title } }) => {
      const message = `${title} has a required pod affinity, and no room for it was found beside lasting pods that it selects.`;
      return unknown("fit-margin", path, `${message} Make the affinity preferred.`);
    });
}

/** A placement exists, but the scheduler does not look for it: it takes one pod at a time and never moves one. */
function tightness({ problem, demand, moves }: Board, tasks: Group[]): Finding[] {
  const trialWork = (moves.length + tasks.length) * (problem.sites.length + 50);
  for (let trial = 0; trial < Math.min(maxTrials, work.trials / trialWork); trial++) {
    const board = new Board(problem, demand, "strict");
    placeDaemons(board);
    const placed = imitateScheduler(board, trial, new Budget(Infinity));
    const stranded = placed
      ? tasks.filter((task) => !hasRoom(board, task))
      : board.unfinished().filter((group) => !hasRoom(board, group));
    if (stranded.length === 0) continue;
    const message =
      `${titles(stranded)} can run only if the pods arrive in a good order and land on the right nodes, and the ` +
      "scheduler does not plan ahead. Add a worker, or lower some requests.";
    return [warning("fit-tight", pathOf(problem, stranded), message)];
  }
  return [];
}

function undecided(problem: Problem, strict: Outcome, lenient: Outcome): Finding {
  const [proof] = strict.proofs;
  if (!proof || lenient.verdict === "undecided") {
    const message =
      "The search reached its limit with neither a placement nor a proof that there is none. Add a worker to leave more room.";
    return unknown("fit-undecided", pathOf(problem, [...strict.board.demand.keys()]), message);
  }
  const message =
    `It depends on how much of a node the system keeps (up to ${kernelPercent}% of its memory), or on when other ` +
    `pods start. At worst: ${explain(strict.board, proof).problem} Leave more room.`;
  return unknown("fit-margin", pathOf(problem, proof.groups), message);
}

/** The pods of workloads that are not `judged` are never placed, but rules that select them are not held against anyone. */
export function checkScheduling(plan: Plan, workloads: Workload[], judged: (workload: Workload) => boolean): Finding[] {
  const surges = workloads.filter((workload) => !isSystem(workload.object) && surgesFirst(workload)).map(surgeOf);
  const problem = compile(plan.nodesOf(plan.machines), [...workloads, ...surges]);
  if (!problem) {
    const message = "The rules between pods select too many workloads to be judged.";
    return [unknown("fit-undecided", workloads.at(-1)?.object.path ?? systemPath, message)];
  }
  const having = (...roles: Group["role"][]): Group[] =>
    problem.groups.filter((group) => roles.includes(group.role) && judged(group));
  const [lasting, tasks] = [having("service", "daemon"), having("task")];
  const budget = new Budget(work.followUps);
  const tooEarly = earlyAffinities([...lasting, ...tasks]);

  const strict = solve(problem, demandOf(lasting), "strict", new Budget(work.verdict));
  if (strict.verdict !== "fits") {
    const lenient = solve(problem, demandOf(lasting), "lenient", new Budget(work.verdict));
    const early = tasks.filter(({ object }) => object.phase !== "after");
    return [
      ...(lenient.verdict === "does-not-fit" ? refusals(plan, lenient, budget) : [undecided(problem, strict, lenient)]),
      ...taskRefusals(plan, problem, lasting, early),
      ...tooEarly,
    ];
  }
  // A task that finds room beside everything needs no further look.
  const cramped = tasks.filter((task) => !hasRoom(strict.board, task));
  const refused = [...taskRefusals(plan, problem, lasting, cramped), ...tooEarly];
  if (refused.length > 0) return refused;
  const doubted = unjoined(problem, lasting, cramped);
  if (doubted.length > 0) return doubted;
  const stuck = having("surge").filter((surge) => !hasRoom(strict.board, surge));
  return [...tightness(strict.board, tasks), ...blockedRollouts(strict.board, stuck, budget)];
}
