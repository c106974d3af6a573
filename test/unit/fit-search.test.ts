import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { readObjects } from "../../components/fit/input/objects";
import { listWorkloads } from "../../components/fit/input/workloads";
import { Board } from "../../components/fit/placement/board";
import { compile } from "../../components/fit/placement/compile";
import { Budget, demandOf } from "../../components/fit/placement/problem";
import { search } from "../../components/fit/placement/search";
import { solve } from "../../components/fit/placement/solve";
import { clusters, releases, sample } from "../scenarios/support/scheduler-cases";
import { apart, codes, cpu, deployment, fitOf, release, spread, statefulSet, workers, zone } from "./support/fit";

/** Every pod on every node in every order, with no bound and no symmetry. */
function exhaust(board: Board, seen = new Set<string>()): boolean {
  const state = String(board.moves.map(({ group, site }) => `${group.object.title}@${site.index}`).sort());
  if (seen.has(state)) return false;
  seen.add(state);
  const open = board.unfinished();
  const leadsOn = (group: (typeof open)[number]) =>
    group.sites.filter(board.filter(group)).some((site) => {
      board.place(group, site);
      const completed = exhaust(board, seen);
      board.undo();
      return completed;
    });
  return open.length === 0 || open.some(leadsOn);
}

describe("the solver", () => {
  it("agrees with trying everything", () => {
    const plans = sample(clusters, 1, 40).filter(({ machines }) => machines.length <= 4);
    const seen = { fits: 0, "does-not-fit": 0, undecided: 0 };
    for (const [index, objects] of sample(releases, 1, 150).entries()) {
      const plan = plans[index % plans.length];
      const workloads = listWorkloads(readObjects([release("app", objects)]).objects).filter(
        ({ role }) => role === "service",
      );
      const problem = plan && compile(plan.nodesOf(plan.machines), workloads.slice(0, 3));
      assert.ok(problem);
      const demand = demandOf(problem.groups);
      const possible = exhaust(new Board(problem, demand, "strict"));
      const { verdict } = solve(problem, demand, "strict", new Budget(1e9));
      assert.equal(verdict, possible ? "fits" : "does-not-fit", `case ${index}`);
      assert.equal(search(new Board(problem, demand, "strict"), new Budget(1e9)), possible, `case ${index}, by search`);
      seen[verdict]++;
    }
    assert.ok(seen.fits > 30 && seen["does-not-fit"] > 30, JSON.stringify(seen));
  });
});

describe("1,000 workers and 5,000 pods", () => {
  const many = (count: number, make: (name: string, index: number) => object) =>
    Array.from({ length: count }, (_, index) => make(`w${index}`, index));
  const cases: [string, object[], string[]][] = [
    [
      "fit",
      many(50, (name, index) =>
        deployment(name, 100, { ...cpu("250m"), ...apart(name), ...(index % 2 ? spread(name, zone) : {}) }),
      ),
      [],
    ],
    ["fit as 1,000 workloads", many(1000, (name) => deployment(name, 5, { ...cpu("250m"), ...apart(name) })), []],
    ["lack CPU", many(50, (name) => deployment(name, 100, cpu("400m"))), ["error fit-resources"]],
    [
      "are too close to call",
      [statefulSet("a", 1000, apart("a")), statefulSet("b", 4000, apart("a"))],
      ["unknown fit-undecided"],
    ],
  ];
  for (const [name, objects, expected] of cases) {
    it(`are judged within 3 s when they ${name}`, (t) => {
      // Processor time, which other work on the computer does not lengthen.
      const start = process.cpuUsage();
      const findings = fitOf(objects, workers(1000));
      const seconds = process.cpuUsage(start).user / 1e6;
      t.diagnostic(`${seconds.toFixed(2)} s`);
      assert.deepEqual(codes(findings), expected);
      assert.ok(seconds < 3, `It took ${seconds} s.`);
    });
  }
});
