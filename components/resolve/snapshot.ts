// The snapshot that `restore` names.
import * as aws from "@pulumi/aws";
import type * as pulumi from "@pulumi/pulumi";
import type { SnapshotFacts } from "../checks/restore";
import { printable } from "../model/findings";
import type { Spec } from "../model/settings";
import { partitionOf } from "./region";

export function snapshotArn(snapshot: string, region: string): string {
  return snapshot.replace("s3://", `arn:${partitionOf(region)}:s3:::`);
}

/** The provider reads only the headers of a binary object. */
export async function describeSnapshot(
  restore: Spec["restore"],
  opts: pulumi.InvokeOptions,
): Promise<SnapshotFacts | undefined> {
  if (!restore) return undefined;
  const { host: bucket, pathname } = new URL(restore.snapshot);
  try {
    const { metadata } = await aws.s3.getObject({ bucket, key: pathname.slice(1), region: restore.region }, opts);
    const found = Object.entries(metadata).find(([key]) => key.toLowerCase() === "kubernetes-version");
    return { kubernetesVersion: found?.[1] };
  } catch (error) {
    return { problem: `${printable((error as Error).message.trim().replace(/\s+/g, " ").replace(/\.$/, ""))}.` };
  }
}
