// Keeps the cluster's record in SSM Parameter Store.
import * as aws from "@pulumi/aws";
import * as pulumi from "@pulumi/pulumi";
import { type ClusterRecord, parseRecord } from "../spec/record";
import { tags } from "./tags";

function folder(clusterId: string): string {
  return `/kubeadm-aws/${clusterId}/`;
}

export async function readRecord(clusterId: string, opts: pulumi.InvokeOptions): Promise<ClusterRecord> {
  const path = folder(clusterId);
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
  const path = folder(stackId);
  const { names } = await aws.ssm.getParametersByPath({ path, recursive: true }, opts);
  return [...new Set(names.map((name) => name.slice(path.length).replace(/\/.*/, "")))];
}

export function writeRecord<Part extends keyof ClusterRecord>(
  name: string,
  clusterId: string,
  part: Part,
  content: pulumi.Input<Required<ClusterRecord>[Part]>,
  opts: pulumi.CustomResourceOptions,
): aws.ssm.Parameter {
  return new aws.ssm.Parameter(
    `${name}-record-${part}`,
    {
      name: folder(clusterId) + part,
      description: "Read by every preview of this cluster. Do not edit.",
      type: "String",
      insecureValue: pulumi.jsonStringify(content),
      tags: tags(clusterId, `record-${part}`),
    },
    opts,
  );
}
