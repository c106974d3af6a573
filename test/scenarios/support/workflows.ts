// Runs a step of .github/workflows as a runner would, from outside adminCidrs.
import assert from "node:assert/strict";
import type { ChildProcess } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { parse } from "yaml";
import { OPERATOR } from "../../lab/network/addresses";
import { attempt, type Result } from "./run";

/** The repository's variables. */
const vars: Record<string, string | undefined> = { STACK: "lab", PULUMI_BACKEND_URL: process.env.PULUMI_BACKEND_URL };

interface Options {
  from?: "outsider" | "stranger";
  env?: Record<string, string>;
  watch?: (output: string, leader: ChildProcess) => void;
}

function resolved(env: Record<string, string> = {}): string[] {
  const variable = (_: string, name: string) => vars[name] ?? assert.fail(`There is no variable ${name}.`);
  return Object.entries(env).map(([name, value]) => `${name}=${value.replace(/\$\{\{ vars\.(\w+) \}\}/g, variable)}`);
}

/** The workflow's job has the workflow's name. The step leads a process group. */
export async function runStep(
  workflow: string,
  id: string,
  { from = "outsider", env, watch }: Options = {},
): Promise<Result> {
  const job = parse(readFileSync(`.github/workflows/${workflow}.yml`, "utf8")).jobs[workflow];
  const step = job.steps.find((candidate: { id?: string }) => candidate.id === id);
  const shell = ["bash", "-e", ...(step.shell === "bash" ? ["-o", "pipefail"] : []), "-c", step.run];

  // It stands in for the service that tells a runner its address.
  const service = createServer((request, response) => response.end(`${request.socket.remoteAddress}\n`));
  await once(service.listen(0, OPERATOR), "listening");
  const ADDRESS_URL = `http://${OPERATOR}:${(service.address() as AddressInfo).port}`;

  const variables = resolved({ ...job.env, ...step.env, ADDRESS_URL, ...env });
  const command = ["from", from, "--", "setsid", "env", ...variables, ...shell];
  const result = await attempt("lab", command, { watch }).finally(() => service.close());
  if (process.env.LAB_TRANSCRIPT) appendFileSync(process.env.LAB_TRANSCRIPT, result.output);
  return result;
}

export async function stepEnds(status: number, ...step: Parameters<typeof runStep>): Promise<string> {
  const result = await runStep(...step);
  assert.equal(
    result.status,
    status,
    `${step[0]}.yml: ${step[1]} ended with ${result.status}:\n${result.output.slice(-5000)}`,
  );
  assert.doesNotMatch(result.output, /PRIVATE KEY|client-key-data/);
  return result.output;
}
