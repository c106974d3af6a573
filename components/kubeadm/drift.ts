// Turns drift in the live cluster into a change that Pulumi can see.
import * as pulumi from "@pulumi/pulumi";
import { announce } from "../announce";
import { deadAdvice } from "../model/machine-names";
import { hasScaling } from "../model/scaling";
import type { LookInput } from "../model/step-inputs";
import { plural } from "../model/words";
import type { Plan } from "../resolve/plan";
import { look } from "./step";

export interface Repairs {
  /** How many runs of `up` have found drift, this one included. */
  count: pulumi.Output<number>;
  /** Before any step, so that an `up` after a failed repair has a new count, and runs the steps that had succeeded. */
  recorded: pulumi.Resource;
}

/** One more than the record has while something is wrong, so that a healthy cluster shows no change before or after. */
export function countRepairs(
  { existed, record, spec }: Plan,
  api: pulumi.Output<Omit<LookInput, "networkPolicy">>,
  parent: pulumi.Resource,
): pulumi.Output<number> {
  const { networkPolicy, workers } = spec;
  const done = record?.repairs?.count ?? 0;
  if (!existed) return pulumi.output(done);
  const evicting = Object.fromEntries(
    Object.entries(workers).map(([pool, { taints }]) => [pool, taints.filter(({ effect }) => effect === "NoExecute")]),
  );
  const scaling = hasScaling(spec) && record?.applied && hasScaling(record.applied);
  const podIdentity = spec.podIdentity.enabled && record?.applied?.podIdentity.enabled;
  const input = api.apply((access) => ({ ...access, networkPolicy, scaling, podIdentity, evicting }));
  return look(input, { parent }).apply((drift) => {
    if (!drift)
      void pulumi.log.info("The cluster's API does not answer from here, so drift was not looked for.", parent);
    const { mendable = [], dead = [], evicted = [] } = drift ?? {};
    if (evicted.length > 0) announce([`The new taints evict ${plural(evicted.length, "pod")}:`, ...evicted], parent);
    for (const name of dead) void pulumi.log.warn(`${name} is down. ${deadAdvice(name)}`, parent);
    if (mendable.length === 0) return done;
    void pulumi.log.warn([...mendable, "`pulumi up` mends this."].join("\n"), parent);
    // With the count lost, one more than none could be the very number that the steps last ran with.
    return record?.repairs ? done + 1 : Math.floor(Date.now() / 1000);
  });
}
