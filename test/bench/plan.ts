// `npm run plan` on a large cluster, as a user runs it.
import assert from "node:assert/strict";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { stringify } from "yaml";
import type { Review } from "../../scripts/cli/plan/review";
import type { Command } from "../lab/process";
// Its charts render at once, to nothing.
import "../unit/support/helm";
import { required } from "../unit/support/settings";
import { median, megabytes, type Row, seconds } from "./row";
import { run } from "./run";
import { manifests, pools } from "./workloads";

const target = { seconds: 3, bytes: 400e6 };
const runs = 3;
const files = manifests(50);

function writeInputs(folder: string): Command {
  const [stack, workloads] = [join(folder, "stack.yaml"), join(folder, "manifests")];
  const network = { zones: 3, podCidr: "172.16.0.0/12" };
  const config = { "aws:region": "us-east-1", ...required, network, controlPlane: { count: 3 }, workers: pools };
  writeFileSync(stack, stringify({ config }));
  mkdirSync(workloads);
  for (const { name, objects } of files) {
    const documents = objects.map((object) => stringify(object, { aliasDuplicateObjects: false }));
    writeFileSync(join(workloads, `${name}.yaml`), documents.join("---\n"));
  }
  return ["npm", "run", "--silent", "plan", "--", "--file", stack, "--manifests", workloads];
}

async function timed(command: Command, file: string): Promise<{ wall: number; cpu: number; bytes: number }> {
  await run(["time", "--format=%e %U %S %M", `--output=${file}`, ...command]);
  const [wall = NaN, user = NaN, system = NaN, kib = NaN] = readFileSync(file, "utf8").split(" ").map(Number);
  return { wall, cpu: user + system, bytes: kib * 1024 };
}

export async function measure(): Promise<Row[]> {
  const folder = mkdtempSync(join(tmpdir(), "bench-plan-"));
  process.on("exit", () => rmSync(folder, { recursive: true }));
  const plan = writeInputs(folder);
  // This also fills tsx's cache.
  const { findings } = JSON.parse(await run([...plan, "--json"])) as Review;
  const doubts = findings.filter(({ severity }) => severity !== "warning");
  assert.deepEqual(doubts, [], "A check that gives up is fast, so it must find that the pods fit.");

  const samples = [];
  while (samples.length < runs) samples.push(await timed(plan, join(folder, "time")));
  const [wall, cpu] = [median(samples.map(({ wall }) => wall)), median(samples.map(({ cpu }) => cpu))];
  const bytes = Math.max(...samples.map(({ bytes }) => bytes));
  const workers = Object.values(pools).reduce((sum, { count }) => sum + count, 0);
  const pods = files.reduce((sum, file) => sum + file.pods, 0);
  return [
    {
      work: `plan: ${workers} workers, ${pods} pods in ${files.length} workloads`,
      figure: `${seconds(wall)} (${seconds(cpu)} of CPU)`,
      target: { text: `under ${target.seconds} s`, met: wall < target.seconds },
    },
    {
      work: "plan: peak memory",
      figure: megabytes(bytes),
      target: { text: `under ${megabytes(target.bytes)}`, met: bytes < target.bytes },
    },
  ];
}
