import * as aws from "@pulumi/aws";
import * as pulumi from "@pulumi/pulumi";
import { Component } from "../component";
import { lateMinutes } from "../model/backup-settings";
import type { Spec } from "../model/settings";
import { tags } from "../model/tags";

/** scripts/node/backup.sh names it too. */
export const metricNamespace = "kubeadm-aws";

export interface BackupAlarmArgs {
  clusterId: string;
  spec: Spec;
  bucket: pulumi.Output<string>;
}

/** Goes off when no control plane reports a snapshot, whatever the reason: a dead cluster says nothing. */
export class BackupAlarm extends Component {
  constructor(name: string, { clusterId, spec, bucket }: BackupAlarmArgs, opts?: pulumi.ComponentResourceOptions) {
    super("BackupAlarm", name, opts);
    const { email, topicArn } = spec.alerts;
    const topics = [...(email ? [this.mailingTopic(name, clusterId, email)] : []), ...(topicArn ? [topicArn] : [])];
    const minutes = lateMinutes(spec.backups.everyMinutes);
    // CloudWatch looks back more than a day only by whole hours.
    const periodMinutes = minutes <= 24 * 60 ? 5 : 60;
    new aws.cloudwatch.MetricAlarm(
      `${name}-backup-late`,
      {
        alarmDescription: `${clusterId} has taken no snapshot of etcd for ${minutes} minutes. Run \`npm run cluster -- status\`.`,
        namespace: metricNamespace,
        metricName: "Snapshots",
        dimensions: { Bucket: bucket },
        statistic: "Sum",
        comparisonOperator: "LessThanThreshold",
        threshold: 1,
        period: periodMinutes * 60,
        evaluationPeriods: Math.ceil(minutes / periodMinutes),
        treatMissingData: "breaching",
        alarmActions: topics,
        tags: tags(clusterId, "backup-late"),
      },
      { parent: this },
    );
    this.registerOutputs();
  }

  private mailingTopic(name: string, clusterId: string, endpoint: string): pulumi.Output<string> {
    const { arn: topic } = new aws.sns.Topic(`${name}-alerts`, { tags: tags(clusterId, "alerts") }, { parent: this });
    new aws.sns.TopicSubscription(`${name}-alerts`, { topic, protocol: "email", endpoint }, { parent: this });
    return topic;
  }
}
