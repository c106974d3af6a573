// `npm run cluster`, as an operator runs it.
import assert from "node:assert/strict";
import type { Status } from "../../../scripts/cli/status/report";
import { attempt, eventually, run } from "./run";

const args = (words: string[]) => ["run", "--silent", "cluster", "--", ...words];
export const cluster = (...words: string[]) => run("npm", args(words));
export const tryCluster = (...words: string[]) => attempt("npm", args(words));

export async function status(): Promise<Status> {
  const { status: code, stdout, output } = await tryCluster("status", "--json");
  assert.ok(stdout.startsWith("{"), output);
  const report: Status = JSON.parse(stdout);
  assert.equal(code, report.problems.length > 0 ? 1 : 0);
  return report;
}

export const assertHealthy = () => eventually(120, async () => assert.deepEqual((await status()).problems, []));

/** Each problem is matched as "what fix". */
export async function assertProblems(...expected: RegExp[]): Promise<Status> {
  const report = await status();
  const said = report.problems.map(({ what, fix }) => `${what} ${fix}`).join("\n");
  for (const pattern of expected) assert.match(said, pattern);
  return report;
}

export const snapshots = async (...flags: string[]) => (await cluster("backup", "list", ...flags)).split("\n");
