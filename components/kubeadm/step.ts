// Steps as resources. Each runs scripts/step.cjs where Pulumi runs, and that reaches the machines by SSH.
import { createHash } from "node:crypto";
import * as command from "@pulumi/command";
import * as pulumi from "@pulumi/pulumi";
import { inPlugin } from "../host";
import type { Drift, StepInputs } from "../model/step-inputs";
import { launcherPath, pluginLauncher } from "./launcher";

let launcher: string | undefined;

function invocation(input: pulumi.Input<object>): Omit<command.local.RunOutputArgs, "command"> {
  launcher ??= (inPlugin ? pluginLauncher : launcherPath)(process.cwd(), __dirname);
  return {
    interpreter: ["node", launcher],
    // Standard input is the one part of a command that its errors leave out.
    stdin: pulumi.secret(pulumi.jsonStringify(input)),
    logging: "stderr",
    addPreviousOutputInEnv: false,
  };
}

/** As options of a step, they let it run only when it is created. */
export const once = {
  ignoreChanges: ["create", "environment", "interpreter", "stdin", "logging", "addPreviousOutputInEnv"],
};

/** Runs when it is created, and again whenever its input or one of its epochs changes. */
export function step<Kind extends Exclude<keyof StepInputs, "look" | "host-keys" | `${string}guard`>>(
  name: string,
  kind: Kind,
  input: pulumi.Output<StepInputs[Kind]>,
  epochs: pulumi.Output<string>[],
  opts: pulumi.CustomResourceOptions,
): command.local.Command {
  const environment = { KUBEADM_AWS_EPOCH: pulumi.all(epochs).apply((ids) => ids.join(" ")) };
  return new command.local.Command(`${name}-${kind}`, { ...invocation(input), create: kind, environment }, opts);
}

/** Changes nothing, and so runs in a preview too. Undefined if the API does not answer. */
export function look(
  input: pulumi.Output<StepInputs["look"]>,
  opts: pulumi.InvokeOptions,
): pulumi.Output<Drift | undefined> {
  const { stdout } = command.local.runOutput({ ...invocation(input), command: "look" }, opts);
  return pulumi.unsecret(stdout).apply((json) => (json ? (JSON.parse(json) as Drift) : undefined));
}

/** It remembers, by its own last output, which machines have their lasting key. */
export function hostKeys(
  name: string,
  input: pulumi.Output<StepInputs["host-keys"]>,
  opts: pulumi.CustomResourceOptions,
): command.local.Command {
  const args = { ...invocation(input), create: "host-keys", addPreviousOutputInEnv: true };
  return new command.local.Command(`${name}-host-keys`, args, opts);
}

/**
 * An id that is new whenever `desired` changes, even back to what it was. Pulumi keeps a failed step's old inputs, so
 * without this it would skip the step after a revert, and then delete machines that had already joined.
 */
export function epoch(
  name: string,
  desired: pulumi.Input<object>,
  opts: pulumi.CustomResourceOptions,
): pulumi.Output<string> {
  const digest = pulumi.jsonStringify(desired).apply((json) => createHash("sha256").update(json).digest("hex"));
  // Every edit replaces one, which a Cluster's `protect` must not prevent.
  const own = { ...opts, protect: false };
  return new command.local.Command(`${name}-epoch`, { triggers: [pulumi.unsecret(digest)] }, own).id;
}

/** Does nothing until it is deleted. It then fails if the cluster still counts on the Node. */
export function guard(
  name: string,
  input: { [Key in keyof StepInputs["guard"]]: pulumi.Output<StepInputs["guard"][Key]> },
  opts: pulumi.CustomResourceOptions,
): command.local.Command {
  return guardOf(name, "guard", input.nodeName, input, opts);
}

/** The same for an Auto Scaling group, while any of its machines has a Node. */
export function groupGuard(
  name: string,
  group: pulumi.Output<string>,
  input: pulumi.Output<StepInputs["group-guard"]>,
  opts: pulumi.CustomResourceOptions,
): command.local.Command {
  return guardOf(name, "group-guard", group, input, opts);
}

function guardOf(
  name: string,
  kind: "guard" | "group-guard",
  subject: pulumi.Output<string>,
  input: pulumi.Input<object>,
  opts: pulumi.CustomResourceOptions,
): command.local.Command {
  const args = { ...invocation(input), delete: kind, triggers: [subject] };
  const resource = new command.local.Command(`${name}-${kind}`, args, opts);
  // With --target-replace, Pulumi replaces what is guarded and leaves the guard out. Failing keeps it from the deletes.
  pulumi.all([resource.triggers, subject]).apply(([stored, current]) => {
    const guarded: unknown = stored?.[0] ?? current;
    if (guarded === current) return;
    throw new pulumi.RunError(
      `${String(guarded)} is kept, because it has not left the cluster. Run a plain \`pulumi up\`.`,
    );
  });
  return resource;
}

/** Does nothing until it is deleted. It then fails if any Node still has an address in the range. */
export function addressGuard(
  name: string,
  input: pulumi.Output<StepInputs["address-guard"]>,
  opts: pulumi.CustomResourceOptions,
): command.local.Command {
  return new command.local.Command(`${name}-address-guard`, { ...invocation(input), delete: "address-guard" }, opts);
}
