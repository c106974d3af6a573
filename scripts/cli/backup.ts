import { takeSnapshot, type Visit } from "../engine/restore/backup";
import { reason } from "../remote/errors";
import { reach } from "./reach";
import type { StackCluster } from "./state";

export interface Snapshot {
  address: string;
  taken: Date;
}

export function backupsOf({ backups }: StackCluster): Required<StackCluster>["backups"] {
  if (!backups) throw new Error("This cluster has no bucket. Set backups.enabled to true, and run `pulumi up`.");
  return backups;
}

export function createBackup(cluster: StackCluster): Promise<string> {
  const machines = cluster.machines.filter(({ controlPlane }) => controlPlane);
  const visits = machines.map((machine): Visit => async (work) => {
    const { shell } = await reach(cluster, machine);
    return work(shell).finally(() => shell.close());
  });
  return takeSnapshot(visits, "manual", backupsOf(cluster));
}

/** The oldest first. It asks S3 and not the cluster, which may be gone. */
export async function listBackups({ bucket, region }: { bucket: string; region?: string }): Promise<Snapshot[]> {
  // Loaded here, because the other commands have no use for it.
  const { paginateListObjectsV2, S3Client } = await import("@aws-sdk/client-s3");
  // package.json pins a release that still runs on Node 20, so its warning about later ones is noise.
  process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED ??= "true";
  const client = new S3Client({ region: region || process.env.AWS_REGION || "us-east-1", followRegionRedirects: true });
  const snapshots: Snapshot[] = [];
  try {
    for await (const { Contents = [] } of paginateListObjectsV2({ client }, { Bucket: bucket, Prefix: "snapshots/" })) {
      for (const { Key, LastModified } of Contents) {
        snapshots.push({ address: `s3://${bucket}/${Key}`, taken: LastModified ?? new Date(0) });
      }
    }
  } catch (error) {
    const fix = "It takes AWS credentials with s3:ListBucket, from the environment or AWS_PROFILE.";
    throw new Error(`The bucket ${bucket} cannot be listed: ${reason(error).replace(/\.$/, "")}. ${fix}`);
  } finally {
    client.destroy();
  }
  return snapshots.sort((a, b) => a.taken.getTime() - b.taken.getTime());
}
