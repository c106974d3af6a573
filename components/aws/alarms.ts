// CloudWatch's alarms, and where they are sent.
import * as aws from "@pulumi/aws";
import type * as pulumi from "@pulumi/pulumi";
import { lateMinutes } from "../model/backup-settings";
import type { Spec } from "../model/settings";
import { tags } from "../model/tags";
import type { ApiLoadBalancer } from "./load-balancer";

/** scripts/node/backup.sh names it too. */
export const metricNamespace = "kubeadm-aws";

/** Longer than control planes take to restart in turn. */
const unhealthyMinutes = 15;

export interface Alerts {
  clusterId: string;
  /** Empty without `alerts`. */
  topics: pulumi.Input<string>[];
}

export function createAlerts(name: string, clusterId: string, { alerts }: Spec, opts: pulumi.ResourceOptions): Alerts {
  const topics: Alerts["topics"] = alerts.topicArn ? [alerts.topicArn] : [];
  if (!alerts.email) return { clusterId, topics };
  const { arn: topic } = new aws.sns.Topic(`${name}-alerts`, { tags: tags(clusterId, "alerts") }, opts);
  new aws.sns.TopicSubscription(`${name}-alerts`, { topic, protocol: "email", endpoint: alerts.email }, opts);
  return { clusterId, topics: [topic, ...topics] };
}

function alarm(
  name: string,
  { clusterId, topics }: Alerts,
  { part, what, ...metric }: aws.cloudwatch.MetricAlarmArgs & { part: string; what: string },
  opts: pulumi.ResourceOptions,
): void {
  const alarmDescription = `${clusterId}: ${what} Run \`npm run cluster -- status\`.`;
  const common = { alarmDescription, threshold: 1, alarmActions: topics, tags: tags(clusterId, part) };
  new aws.cloudwatch.MetricAlarm(`${name}-${part}`, { ...common, ...metric }, opts);
}

/** Goes off when no control plane reports a snapshot, whatever the reason: a dead cluster says nothing. */
export function watchBackups(
  name: string,
  alerts: Alerts,
  { bucket, everyMinutes }: { bucket: pulumi.Input<string>; everyMinutes: number },
  opts: pulumi.ResourceOptions,
): void {
  const minutes = lateMinutes(everyMinutes);
  // CloudWatch looks back more than a day only by whole hours.
  const periodMinutes = minutes <= 24 * 60 ? 5 : 60;
  const metric = {
    part: "backup-late",
    what: `No snapshot of etcd has been taken for ${minutes} minutes.`,
    namespace: metricNamespace,
    metricName: "Snapshots",
    dimensions: { Bucket: bucket },
    statistic: "Sum",
    comparisonOperator: "LessThanThreshold",
    period: periodMinutes * 60,
    evaluationPeriods: Math.ceil(minutes / periodMinutes),
    treatMissingData: "breaching",
  };
  alarm(name, alerts, metric, opts);
}

/** By the healthy targets, since a stopped instance is not counted as an unhealthy one. */
export function watchApi(
  name: string,
  alerts: Alerts,
  { balancer, servers }: { balancer: ApiLoadBalancer; servers: number },
  opts: pulumi.ResourceOptions,
): void {
  if (alerts.topics.length === 0) return;
  const metric = {
    namespace: "AWS/NetworkELB",
    metricName: "HealthyHostCount",
    dimensions: balancer.metricDimensions,
    statistic: "Maximum",
    comparisonOperator: "LessThanThreshold",
    period: 60,
    treatMissingData: "breaching",
  };
  const down = { part: "api-down", what: "No API server has been healthy for 5 minutes.", evaluationPeriods: 5 };
  alarm(name, alerts, { ...metric, ...down }, opts);
  if (servers === 1) return;
  const what = `Fewer than ${servers} API servers have been healthy for ${unhealthyMinutes} minutes.`;
  const short = { part: "api-unhealthy", what, threshold: servers, evaluationPeriods: unhealthyMinutes };
  alarm(name, alerts, { ...metric, ...short }, opts);
}

export function watchInstance(
  name: string,
  alerts: Alerts,
  { id, slot }: { id: pulumi.Input<string>; slot: string },
  opts: pulumi.ResourceOptions,
): void {
  if (alerts.topics.length === 0) return;
  const metric = {
    part: "failed",
    what: `${slot} fails EC2's status checks, or has stopped.`,
    namespace: "AWS/EC2",
    metricName: "StatusCheckFailed",
    dimensions: { InstanceId: id },
    statistic: "Maximum",
    comparisonOperator: "GreaterThanOrEqualToThreshold",
    period: 60,
    evaluationPeriods: 3,
    // A stopped instance reports nothing. So does a new one, but an alarm's first state is sent to nobody.
    insufficientDataActions: alerts.topics,
  };
  alarm(name, alerts, metric, opts);
}
