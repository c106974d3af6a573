// Usage: step.cjs KIND <JSON. Standard output is the step's result, and standard error its progress.
import { json } from "node:stream/consumers";
import type { StepInputs } from "../../components/model/step-inputs";
import { reason } from "../remote/errors";
import { loggable } from "../remote/log";
import { systemIo } from "../remote/system";
import { steps } from "./steps";

async function run<Kind extends keyof StepInputs>(kind: Kind): Promise<unknown> {
  if (!Object.hasOwn(steps, kind)) throw new Error(`Name one of the steps: ${Object.keys(steps).join(", ")}.`);
  // The parser's own message would quote the input, which has keys in it.
  const input = await json(process.stdin).catch(() => Promise.reject(new Error("The step's input is not JSON.")));
  return steps[kind](systemIo, input as StepInputs[Kind]);
}

// A step that outlived a killed Pulumi could work against the steps of the next `up`.
const parent = process.ppid;
setInterval(() => process.ppid === parent || process.exit(1), 500).unref();

// Exits outright, because attempts to reach a dead machine may still be under way.
run(process.argv[2] as keyof StepInputs).then(
  (result) => process.stdout.write(typeof result === "string" ? result : "", () => process.exit(0)),
  (error: unknown) => process.stderr.write(loggable(reason(error)), () => process.exit(1)),
);
