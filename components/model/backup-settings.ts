import { z } from "zod";
import { credential, flag, name, regionForm, text, whole } from "./fields";
import { effect, fixed } from "./meta";
import { outside } from "./outside";

export const backups = z.strictObject({
  enabled: flag
    .default(true)
    .describe("Keeps snapshots of etcd in a bucket, and the cluster's keys in Secrets Manager."),
  everyMinutes: whole(1, 1440)
    .default(60)
    .describe("The time between snapshots, and so the most that a restore loses."),
  keepDays: whole(1, 3650)
    .default(14)
    .describe(
      "When a snapshot expires, unless it is one of the newest five. S3 keeps it as an old version for as long again.",
    ),
  deleteOnDestroy: flag
    .default(false)
    .describe("Lets `pulumi destroy`, or `enabled: false`, delete the bucket and the keys. Apply it by `up` first."),
});

/** After this long without a snapshot, `status` and the alarm say so. */
export const lateMinutes = (everyMinutes: number): number => 2 * everyMinutes + 5;

export const alerts = z.strictObject({
  email: text(/^[^\s@,;<>]+@[^\s@,;<>]+\.[^\s@,;<>]+$/, "Use one address, such as ops@example.com.")
    .optional()
    .describe(
      "Is told of an unhealthy API server, a failed instance and a late backup, once it has confirmed AWS's first mail.",
    )
    .meta(outside("email")),
  topicArn: text(
    /^arn:aws[a-z-]*:sns:[a-z0-9-]+:\d{12}:[\w-]{1,256}$/,
    "Use a standard SNS topic's ARN, such as arn:aws:sns:us-east-1:123456789012:ops.",
  )
    .optional()
    .describe("An SNS topic of your own, in the stack's region, that is told the same.")
    .meta(outside("topic")),
});

export const hasAlerts = ({ email, topicArn }: z.output<typeof alerts>): boolean => Boolean(email ?? topicArn);

export const restore = z
  .strictObject({
    snapshot: text(
      /^s3:\/\/[a-z0-9][a-z0-9.-]{1,61}[a-z0-9](\/\w[\w.-]{0,200}){1,10}$/,
      "Use an s3:// address that `npm run cluster -- backup list` prints. A copy's name may have letters, digits, '_', '.' and '-'.",
    )
      .describe("The snapshot's `s3://` address.")
      .meta(outside("snapshot")),
    id: name(/^[a-z0-9][-a-z0-9]{0,39}$/, "Use up to 40 letters, digits and hyphens, such as first-try.").describe(
      "Any name for this restore. Each id restores once.",
    ),
    region: name(regionForm, "Use an AWS region, such as us-east-1.")
      .optional()
      .describe("The bucket's region, if it is not the stack's.")
      .meta(outside("region")),
  })
  .optional()
  .describe("Replaces all of the cluster's data by a snapshot's.")
  .meta(effect("A new `id` stops the API meanwhile, and every write since the snapshot is lost."));

export const recoveryBundle = credential
  .optional()
  .describe("Another cluster's CAs and keys, for a new stack that restores it. Set it as a secret, and leave it set.")
  .meta(fixed);
