// The cluster's instances as AWS has them now, which Pulumi's state may not know.
import * as aws from "@pulumi/aws";
import type * as pulumi from "@pulumi/pulumi";
import { bastionSlot } from "../model/machines";
import type { Spec } from "../model/settings";
import { clusterTag, tags } from "../model/tags";

/** Public addresses by instance id, as they are now. Pulumi's state misses the new one after a stop and start. */
export async function currentAddresses(
  clusterId: string,
  { network }: Spec,
  opts: pulumi.InvokeOptions,
): Promise<Map<string, string>> {
  const instanceTags = network.topology === "private" ? tags(clusterId, bastionSlot) : { [clusterTag]: clusterId };
  const find = (filters: aws.types.input.ec2.GetInstancesFilter[]): Promise<aws.ec2.GetInstancesResult> =>
    aws.ec2.getInstances({ instanceTags, instanceStateNames: ["running"], filters }, opts);
  const all = await find([]);
  // The list of addresses skips instances that have none, and then no longer lines up with the ids.
  const results =
    all.ids.length === all.publicIps.length
      ? [all]
      : await Promise.all(all.ids.map((id) => find([{ name: "instance-id", values: [id] }])));
  return new Map(
    results.flatMap(({ ids, publicIps }) => publicIps.map((address, index) => [ids[index] ?? "", address] as const)),
  );
}

/** The ids of those with one of the values that are not terminated. A stopped one could be started again. */
async function existing(tag: string, values: string[], opts: pulumi.InvokeOptions): Promise<string[]> {
  const instanceStateNames = ["pending", "running", "shutting-down", "stopping", "stopped"];
  return (await aws.ec2.getInstances({ instanceStateNames, filters: [{ name: `tag:${tag}`, values }] }, opts)).ids;
}

export function existingControlPlanes(clusterId: string, opts: pulumi.InvokeOptions): Promise<string[]> {
  // There are at most five slots. A wildcard would also match a pool named control-plane-x.
  return existing(
    "Name",
    [0, 1, 2, 3, 4].map((index) => `${clusterId}/control-plane-${index}`),
    opts,
  );
}

/** By its first two slots, which are all that the default pool has. */
export async function hasPool(clusterId: string, pool: string, opts: pulumi.InvokeOptions): Promise<boolean> {
  return (
    (
      await existing(
        "Name",
        [0, 1].map((index) => `${clusterId}/${pool}-${index}`),
        opts,
      )
    ).length > 0
  );
}

/** The stack's instances that belong to none of these Clusters. */
export async function undeclaredInstances(
  stackId: string,
  names: string[],
  opts: pulumi.InvokeOptions,
): Promise<string[]> {
  const all = await existing(clusterTag, [`${stackId}/*`], opts);
  const declared =
    all.length > 0
      ? await existing(
          clusterTag,
          names.map((name) => `${stackId}/${name}`),
          opts,
        )
      : [];
  return all.filter((id) => !declared.includes(id));
}
