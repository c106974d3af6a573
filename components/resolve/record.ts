// Reads the cluster's record from SSM Parameter Store.
import * as aws from "@pulumi/aws";
import * as pulumi from "@pulumi/pulumi";
import { type ClusterRecord, parseRecord, recordFolder } from "../model/record";

export async function readRecord(clusterId: string, opts: pulumi.InvokeOptions): Promise<ClusterRecord> {
  const path = recordFolder(clusterId);
  // By path, because a parameter that does not exist yet is then no error.
  const { names, values } = await aws.ssm.getParametersByPath({ path }, opts);
  const record = parseRecord(Object.fromEntries(names.map((name, i) => [name.slice(path.length), values[i] ?? ""])));
  if (record) return record;
  throw new pulumi.RunError(
    `This release cannot read the SSM parameters under ${path}. Use the release that last updated the stack, or a ` +
      "newer one. If they were edited by hand, put back their earlier version.",
  );
}

/** The names of the stack's Clusters that have a record. */
export async function recordedClusters(stackId: string, opts: pulumi.InvokeOptions): Promise<string[]> {
  const path = recordFolder(stackId);
  const { names } = await aws.ssm.getParametersByPath({ path, recursive: true }, opts);
  return [...new Set(names.map((name) => name.slice(path.length).replace(/\/.*/, "")))];
}
