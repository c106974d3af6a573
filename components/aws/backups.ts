import * as aws from "@pulumi/aws";
import * as command from "@pulumi/command";
import * as pulumi from "@pulumi/pulumi";
import { Component } from "../component";
import type { Spec } from "../model/settings";
import { tags } from "../model/tags";
import { bucketPrefix, closed } from "./bucket";

export interface BackupsArgs {
  clusterId: string;
  settings: Spec["backups"];
  kmsKeyArn?: string;
}

/** Where snapshots go, and the keys without which they are no use. Both outlive the stack unless told otherwise. */
export class Backups extends Component {
  readonly bucket: pulumi.Output<string>;
  readonly bucketArn: pulumi.Output<string>;
  /** What must be in place before the first snapshot. */
  readonly ready: pulumi.Resource[];
  private readonly kept: pulumi.CustomResourceOptions;

  constructor(
    private readonly name: string,
    private readonly args: BackupsArgs,
    opts?: pulumi.ComponentResourceOptions,
  ) {
    super("Backups", name, opts);
    const { keepDays, deleteOnDestroy } = args.settings;
    const own = `${name}-backups`;
    const kept = (this.kept = { parent: this, retainOnDelete: !deleteOnDestroy || undefined });
    const { bucket, arn } = new aws.s3.Bucket(
      own,
      {
        bucketPrefix: bucketPrefix(args.clusterId),
        forceDestroy: deleteOnDestroy,
        tags: tags(args.clusterId, "backups"),
      },
      // A renamed stack keeps its bucket.
      { ...kept, ignoreChanges: ["bucketPrefix"] },
    );
    const kms = args.kmsKeyArn && { sseAlgorithm: "aws:kms", kmsMasterKeyId: args.kmsKeyArn };
    const rules = [{ applyServerSideEncryptionByDefault: kms || { sseAlgorithm: "AES256" } }];
    this.ready = [
      new aws.s3.BucketVersioning(own, { bucket, versioningConfiguration: { status: "Enabled" } }, kept),
      new aws.s3.BucketPublicAccessBlock(own, { bucket, ...closed }, kept),
      new aws.s3.BucketServerSideEncryptionConfiguration(own, { bucket, rules }, kept),
    ];
    const prefix = "snapshots/";
    const snapshots = { status: "Enabled", filter: { prefix } };
    // Not kept, so that the last snapshots of a destroyed cluster do not expire.
    new aws.s3.BucketLifecycleConfiguration(
      own,
      {
        bucket,
        rules: [
          // backup.sh sets this tag once there are newer snapshots, so the last ones outlive a fault of any length.
          {
            id: "expire",
            status: "Enabled",
            filter: { and: { prefix, tags: { superseded: "true" } } },
            expiration: { days: keepDays },
          },
          // A node can overwrite a snapshot, so an old version lasts as long as the snapshot would have.
          { id: "old-versions", ...snapshots, noncurrentVersionExpiration: { noncurrentDays: keepDays } },
          { id: "tidy", ...snapshots, expiration: { expiredObjectDeleteMarker: true } },
        ],
      },
      { parent: this, dependsOn: this.ready },
    );
    this.bucket = bucket;
    this.bucketArn = arn;
    if (!deleteOnDestroy) this.announce();
    this.registerOutputs();
  }

  /** Apart from the bucket, so that whoever may read snapshots cannot read the Secrets in them. */
  keep(recoveryBundle: pulumi.Input<string>, opts: pulumi.CustomResourceOptions): void {
    const own = `${this.name}-recovery-bundle`;
    const { clusterId, kmsKeyArn: kmsKeyId } = this.args;
    const description = `The recoveryBundle of ${clusterId}`;
    const args = { name: this.bucket, description, kmsKeyId, tags: tags(clusterId, "recovery-bundle") };
    const { id: secretId } = new aws.secretsmanager.Secret(own, args, this.kept);
    const secretString = pulumi.secret(recoveryBundle);
    new aws.secretsmanager.SecretVersion(own, { secretId, secretString }, { ...this.kept, ...opts });
  }

  /** Pulumi lists a retained resource among the deleted ones. A terminal keeps only this one's name on show. */
  private announce(): void {
    const text = pulumi.interpolate`The bucket s3://${this.bucket} stays, and so does the Secrets Manager secret of that name, unless backups.deleteOnDestroy is set.`;
    new command.local.Command(
      `${this.name}-backups-and-keys-stay-after-destroy`,
      {
        interpreter: ["node", "--eval"],
        delete: "process.stdin.pipe(process.stderr)",
        stdin: pulumi.concat(text, "\n"),
        logging: "stderr",
        addPreviousOutputInEnv: false,
      },
      { parent: this },
    );
  }
}
