// Says what to do about a launch that hangs. The AWS provider silently asks again while EC2 has no capacity.
import * as pulumi from "@pulumi/pulumi";
import type { BastionSpec, MachineSpec } from "../model/machines";

/** Longer than a launch takes, and shorter than the provider's retries: after a failure the program is ended. */
const patienceSeconds = 90;

export function shortageAdvice(spec: MachineSpec | BastionSpec): string {
  const [slot, path, zonePath] =
    "slot" in spec ? [spec.slot, spec.path, `slots.${spec.slot}.zone`] : ["The bastion", "bastion", "bastion.zone"];
  const edits = [
    `change ${path}.instanceType`,
    `set ${zonePath} to another of the cluster's zones`,
    ...("spot" in spec && spec.spot ? [`turn off ${path}.spot`] : []),
  ];
  return (
    `${slot} has still not been launched. EC2 may be short of ${spec.instanceType} in ${spec.zone}. ` +
    `If this ends with InsufficientInstanceCapacity, run \`pulumi up\` again later, or ${edits.join(", or ")}. ` +
    "With the AWS provider's maxRetries at 12 it ends within minutes, and otherwise within an hour."
  );
}

/** When a launch last finished. While others do, one that has not may only be waiting for its turn in the engine. */
let progressAt = 0;

/** The time counts from when `inputs` are known. */
export function warnIfSlow(instance: pulumi.Resource, inputs: object, advice: string, parent: pulumi.Resource): void {
  if (pulumi.runtime.isDryRun()) return;
  let launched = false;
  instance.urn.apply(() => {
    launched = true;
    progressAt = Date.now();
  });
  const lookAfter = (seconds: number): void => void setTimeout(look, seconds * 1000).unref();
  const look = (): void => {
    if (launched) return;
    if (Date.now() - progressAt < (patienceSeconds / 2) * 1000) return lookAfter(5);
    // A message about the instance itself would be held back until it had been made.
    void pulumi.log.warn(advice, parent);
  };
  pulumi.all([inputs, parent.urn]).apply(() => lookAfter(patienceSeconds));
}
