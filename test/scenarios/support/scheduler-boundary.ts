// Our verdicts, and the cases on either side of the point where they change.
import type { Plan } from "../../../components/fit/fixes";
import { readObjects } from "../../../components/fit/input/objects";
import { listWorkloads } from "../../../components/fit/input/workloads";
import { judge } from "../../../components/fit/judge";
import { compile } from "../../../components/fit/placement/compile";
import { Budget, demandOf } from "../../../components/fit/placement/problem";
import { solve } from "../../../components/fit/placement/solve";
import { systemPods } from "../../../components/fit/system-pods";
import { type Manifest, releases, sample } from "./scheduler-cases";

export interface Case {
  objects: Manifest[];
  /** `tight` is a fit with the warning that the scheduler may miss it. */
  verdict: "fits" | "tight" | "does-not-fit" | "unknown";
  codes: string[];
}

const maxReplicas = 12;
const releaseOf = (objects: Manifest[]) => ({ path: "charts.case", namespace: "default", objects });

function caseOf(plan: Plan, objects: Manifest[]): Case {
  const findings = judge(plan, [releaseOf(objects)]).filter(({ code }) => code !== "rollout-deadlock");
  const has = (severity: string) => findings.some((finding) => finding.severity === severity);
  const verdict = has("error") ? "does-not-fit" : has("unknown") ? "unknown" : has("warning") ? "tight" : "fits";
  return { objects, verdict, codes: findings.map(({ code }) => code) };
}

/** The last case that we accept as one workload grows, and the next, whatever we say of that one. */
function pairOf(plan: Plan, objects: Manifest[], turn: number): Case[] {
  const replicated = objects.filter(({ spec }) => spec.replicas);
  const dial = replicated[turn % replicated.length];
  let below: Case | undefined;
  for (let replicas = 1; replicas <= maxReplicas; replicas++) {
    const next = caseOf(
      plan,
      objects.map((one) => (one === dial ? { ...one, spec: { ...one.spec, replicas } } : one)),
    );
    if (next.verdict === "does-not-fit" || next.verdict === "unknown") return below ? [below, next] : [];
    below = next;
  }
  return [];
}

/** Four pairs that are one replica apart, and two cases as they were drawn. */
export function casesFor(plan: Plan, seed: number): { pairs: Case[][]; drawn: Case[] } {
  const candidates = sample(releases, seed, 200);
  const drawn = candidates.splice(0, 2).map((objects) => caseOf(plan, objects));
  const pairs: Case[][] = [];
  for (const [turn, objects] of candidates.entries()) {
    const pair = pairs.length < 4 ? pairOf(plan, objects, turn) : [];
    if (pair.length > 0) pairs.push(pair);
  }
  return { pairs, drawn };
}

/** The order and the nodes that we found for the lasting pods, with room for the hook if there is any such way. */
export function placementOf(plan: Plan, objects: Manifest[]): { name: string; node: string }[] {
  const workloads = listWorkloads(readObjects([systemPods(plan.spec, []), releaseOf(objects)]).objects);
  const problem = compile(plan.nodesOf(plan.machines), workloads);
  if (!problem) return [];
  const groups = problem.groups.filter(({ object }) => object.phase !== "before");
  const { board } = solve(problem, demandOf(groups), "strict", new Budget(1e8));
  return board.moves
    .filter(({ group }) => group.role !== "daemon")
    .map(({ group, site }) => ({ name: group.object.metadata.name, node: site.node.machine.slot }));
}
