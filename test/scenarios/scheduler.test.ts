// Compares the fit check with the real kube-scheduler. docs/fit.md explains the figures.
import assert from "node:assert/strict";
import { test } from "node:test";
import type { Plan } from "../../components/fit/fixes";
import { type Case, casesFor, placementOf } from "./support/scheduler-boundary";
import { clusters, sample } from "./support/scheduler-cases";
import { Cluster, createNamespaces } from "./support/scheduler-cluster";
import { type Api, withScheduler } from "./support/scheduler-servers";

const seed = Number(process.env.LAB_SEED ?? 1);
const wanted = process.env.LAB_LONG ? 500 : 40;

interface Result extends Case {
  /** The scheduler placed every pod by itself, in the order written. */
  unaided: boolean;
  /** It did so in some attempt. */
  possible: boolean;
}

/** After a failure, a refusal must survive the reverse order, and a fit is tried with the placement that we found. */
async function tryCase(cluster: Cluster, plan: Plan, one: Case): Promise<Result> {
  const { objects, verdict } = one;
  const unaided = await cluster.install(objects);
  const again = () =>
    verdict === "does-not-fit" ? cluster.install(objects, true) : cluster.steer(objects, placementOf(plan, objects));
  return { ...one, unaided, possible: unaided || (await again()) };
}

function agrees({ verdict, unaided, possible }: Result): boolean {
  return { fits: unaided, tight: possible, "does-not-fit": !possible, unknown: false }[verdict];
}

async function compare(api: Api): Promise<Result[][]> {
  await createNamespaces(api);
  const sets: Result[][] = [];
  for (const [index, plan] of sample(clusters, seed, wanted).entries()) {
    if (sets.flat().length >= wanted) break;
    const cluster = new Cluster(api, plan);
    await cluster.reset();
    const { pairs, drawn } = casesFor(plan, seed * 1000 + index);
    for (const set of [...pairs, ...drawn.map((one) => [one])]) {
      const results: Result[] = [];
      for (const one of set) results.push(await tryCase(cluster, plan, one));
      for (const miss of results.filter((result) => !agrees(result))) {
        const { controlPlane, workers, network } = plan.spec;
        console.log(`Miss on cluster ${index}: ${JSON.stringify({ ...miss, controlPlane, workers, network })}`);
      }
      sets.push(results);
    }
  }
  return sets;
}

test("the fit check agrees with kube-scheduler", { timeout: 30 * 60_000 }, async (t) => {
  const sets = await withScheduler(compare);
  const results = sets.flat();
  const count = (wanted: (result: Result) => boolean) => results.filter(wanted).length;
  const near = sets.filter(([below, above]) => below?.possible && above?.possible === false).length * 2;
  const falseRefusals = count(({ verdict, possible }) => verdict === "does-not-fit" && possible);

  t.diagnostic(`Seed ${seed}: ${results.length} cases, ${near} near the boundary, ${count(agrees)} agree.`);
  for (const verdict of ["fits", "tight", "does-not-fit", "unknown"]) {
    const among = (also: (result: Result) => boolean) => count((result) => result.verdict === verdict && also(result));
    t.diagnostic(
      `${verdict}: ${among(() => true)}; placed unaided ${among((one) => one.unaided)}, in some attempt ${among((one) => one.possible)}`,
    );
  }
  const codes = [...new Set(results.flatMap(({ codes }) => codes))].sort();
  t.diagnostic(codes.map((code) => `${code} ${count((result) => result.codes.includes(code))}`).join(", "));

  assert.equal(falseRefusals, 0, 'No "does not fit" is false.');
  assert.ok(results.length >= wanted && near > results.length / 2, "Most cases are near the boundary.");
  // The scheduler breaks ties at random, so the quick slice may miss once.
  assert.ok(results.length - count(agrees) <= Math.max(1, results.length / 100), "99% of the verdicts agree.");
});
