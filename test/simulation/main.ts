// `npm run test:simulation [-- --faulted N] [--from SEED] [--seed SEED] [--mutants [PATTERN]]`. See docs/simulation.md.
import { fork } from "node:child_process";
import { once } from "node:events";
import { availableParallelism } from "node:os";
import { parseArgs } from "node:util";
import { mutants } from "./mutants";
import { type Counts, type Outcome, report, walk } from "./walk";

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    faulted: { type: "string", default: "10000" },
    from: { type: "string", default: "1" },
    seed: { type: "string" },
    mutants: { type: "boolean" },
  },
});

function whole(option: "faulted" | "from" | "seed"): number {
  if (/^\d+$/.test(values[option])) return Number(values[option]);
  console.error(`--${option} takes a whole number, not "${values[option]}".`);
  process.exit(2);
}

/** Walks from one seed after another, on every core, until enough operations were faulted or one walk has failed. */
async function walks(first: number, faulted: number, mutant = ""): Promise<{ counts: Counts; failed?: Outcome }> {
  const counts: Counts = { faulted: 0 };
  const failures: Outcome[] = [];
  let next = first;
  const work = async () => {
    // Nearly all that a walk makes is soon garbage, so a larger young heap spares most collections.
    const execArgv = [...process.execArgv, "--max-semi-space-size=64"];
    const worker = fork(require.resolve("./worker"), [mutant], { execArgv });
    const ended = once(worker, "exit").then(([status]) => status && process.exit(status));
    while (counts.faulted < faulted && failures.length === 0) {
      worker.send(next++);
      const [outcome] = (await once(worker, "message")) as Outcome[];
      for (const [what, count] of Object.entries(outcome.counts)) counts[what] = (counts[what] ?? 0) + count;
      if (outcome.failure) failures.push(outcome);
    }
    worker.disconnect();
    await ended;
  };
  await Promise.all(Array.from({ length: availableParallelism() }, work));
  return { counts, failed: failures.sort((a, b) => a.seed - b.seed)[0] };
}

async function judgeMutants(): Promise<boolean> {
  const found = [];
  for (const name of Object.keys(mutants).filter((each) => new RegExp(positionals[0] ?? "").test(each))) {
    const { counts, failed } = await walks(whole("from"), whole("faulted"), name);
    found.push(failed !== undefined);
    const how = failed ? `found by seed ${failed.seed}: ${failed.failure.split("\n")[0].slice(0, 200)}` : "NOT FOUND";
    console.log(`${name}\n  after ${counts.faulted} faulted operations, ${how}`);
  }
  return found.length > 0 && found.every(Boolean);
}

async function judgeEngine(): Promise<boolean> {
  const start = Date.now();
  const alone = values.seed && (await walk(whole("seed")));
  const { counts, failed } = alone
    ? { ...alone, failed: alone.failure && alone }
    : await walks(whole("from"), whole("faulted"));
  if (failed) console.error(report(failed));
  else console.table(Object.fromEntries(Object.entries(counts).sort()));
  console.log(`${counts.faulted ?? 0} faulted operations in ${Math.round((Date.now() - start) / 1000)} s`);
  return !failed;
}

void (values.mutants ? judgeMutants() : judgeEngine()).then((passed) => (process.exitCode = passed ? 0 : 1));
