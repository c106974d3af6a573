// Usage: step.cjs KIND <JSON. Standard output is the step's result, and standard error its progress.
import { json } from "node:stream/consumers";
import type { StepInputs } from "../../components/kubeadm/step-inputs";
import { loggable } from "../remote/log";
import { reason } from "../remote/retry";
import { firstBackup } from "./backup";
import { bootstrap } from "./bootstrap";
import { convergeControlPlane } from "./control-plane";
import { look } from "./damage";
import { addressGuard, guard } from "./guard";
import { installHostKeys } from "./host-keys";
import { reach } from "./reach";
import { restore } from "./restore";
import { retire } from "./retire";
import { convergeWorkers } from "./workers";

const steps: { [Kind in keyof StepInputs]: (input: StepInputs[Kind]) => Promise<unknown> } = {
  look,
  "host-keys": installHostKeys,
  bootstrap,
  restore,
  backup: firstBackup,
  "control-plane": convergeControlPlane,
  workers: convergeWorkers,
  retire,
  reach,
  guard,
  "address-guard": addressGuard,
};

async function run<Kind extends keyof StepInputs>(kind: Kind): Promise<unknown> {
  if (!Object.hasOwn(steps, kind)) throw new Error(`Name one of the steps: ${Object.keys(steps).join(", ")}.`);
  // The parser's own message would quote the input, which has keys in it.
  const input = await json(process.stdin).catch(() => Promise.reject(new Error("The step's input is not JSON.")));
  return steps[kind](input as StepInputs[Kind]);
}

// A step that outlived a killed Pulumi could work against the steps of the next `up`.
const parent = process.ppid;
setInterval(() => process.ppid === parent || process.exit(1), 500).unref();

// Exits outright, because attempts to reach a dead machine may still be under way.
run(process.argv[2] as keyof StepInputs).then(
  (result) => process.stdout.write(typeof result === "string" ? result : "", () => process.exit(0)),
  (error: unknown) => process.stderr.write(loggable(reason(error)), () => process.exit(1)),
);
