// Refuses a change of `aws:region`. The record cannot: it is in the old region. Only the stack's state is in none.
import * as command from "@pulumi/command";
import * as pulumi from "@pulumi/pulumi";
import { regionChange } from "../checks/changes";
import { takenName } from "../checks/removals";
import { peek } from "../peek";
import { report } from "../report";
import type { Plan } from "../resolve/plan";

/**
 * Keeps the region in a resource that runs nothing, and reads it back before any other is registered. It keeps the
 * cluster's id too, which differs only if the stack was renamed before stack-identity.ts first ran in it.
 */
export async function keepRegion(name: string, plan: Plan, opts: pulumi.CustomResourceOptions): Promise<Plan> {
  const { region, existed, spec, clusterId, record } = plan;
  const { triggers, environment, stdout } = new command.local.Command(
    `${name}-region`,
    { triggers: [region], environment: { clusterId } },
    { ...opts, ignoreChanges: existed ? ["environment"] : ["environment", "triggers"] },
  );
  // Without a preview, SSM refuses the second record, before anything else is made in AWS.
  const isNew = pulumi.runtime.isDryRun() && !(await peek(stdout.apply(() => true)));
  if (isNew && record?.network) report([takenName(clusterId)], spec);
  // A cluster whose record is here has not moved.
  if (existed) return plan;
  const [stored] = ((await peek(triggers)) ?? []) as (string | undefined)[];
  report(regionChange(stored, region), spec);
  const renamed = stored !== undefined && (await peek(environment))?.clusterId !== clusterId;
  return renamed ? { ...plan, fromNothing: false } : plan;
}
