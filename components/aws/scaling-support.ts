import * as aws from "@pulumi/aws";
import * as pulumi from "@pulumi/pulumi";
import { Component } from "../component";
import { drainHook } from "../model/scaling-names";
import { clusterTag, tags } from "../model/tags";
import { policyOf } from "./node-role";

export interface ScalingSupportArgs {
  clusterId: string;
  /** The control planes'. */
  roleName: pulumi.Input<string>;
}

/** No pattern can name the cluster, so the termination handler passes over the events of other machines. */
const patterns = {
  "scale-in": {
    source: ["aws.autoscaling"],
    "detail-type": ["EC2 Instance-terminate Lifecycle Action"],
    detail: { LifecycleHookName: [drainHook] },
  },
  spot: { source: ["aws.ec2"], "detail-type": ["EC2 Spot Instance Interruption Warning"] },
  upkeep: {
    source: ["aws.health"],
    "detail-type": ["AWS Health Event"],
    detail: { service: ["EC2"], eventTypeCategory: ["scheduledChange"] },
  },
};

/** What all scaling pools share: a queue of the machines that are about to end, and the control planes' rights. */
export class ScalingSupport extends Component {
  readonly queueUrl: pulumi.Output<string>;

  constructor(name: string, { clusterId, roleName }: ScalingSupportArgs, opts?: pulumi.ComponentResourceOptions) {
    super("ScalingSupport", name, opts);
    const child = { parent: this };
    const ownTags = tags(clusterId, "scaling");
    const queue = new aws.sqs.Queue(
      name,
      // A drain that a budget has blocked is tried again only while its notice lasts, so as long as any hook does.
      { messageRetentionSeconds: 7200, sqsManagedSseEnabled: true, tags: ownTags },
      child,
    );
    const rules = Object.entries(patterns).map(([kind, pattern]) => {
      const own = `${name}-${kind}`;
      const rule = new aws.cloudwatch.EventRule(own, { eventPattern: JSON.stringify(pattern), tags: ownTags }, child);
      new aws.cloudwatch.EventTarget(own, { rule: rule.name, targetId: "queue", arn: queue.arn }, child);
      return rule.arn;
    });
    const fromRules = {
      Principal: { Service: "events.amazonaws.com" },
      Action: "sqs:SendMessage",
      Resource: queue.arn,
      Condition: { ArnEquals: { "aws:SourceArn": rules } },
    };
    new aws.sqs.QueuePolicy(name, { queueUrl: queue.url, policy: policyOf(fromRules) }, child);
    // Apart from the role's other policy, so that it is still there while the last pool is drained.
    new aws.iam.RolePolicy(name, { role: roleName, policy: rights(clusterId, queue.arn) }, child);
    this.queueUrl = queue.url;
    this.registerOutputs();
  }
}

function rights(clusterId: string, queueArn: pulumi.Output<string>): pulumi.Output<string> {
  const reads = [
    ...["autoscaling:DescribeAutoScalingGroups", "autoscaling:DescribeScalingActivities"],
    ...["ec2:DescribeInstances", "ec2:DescribeInstanceTypes", "ec2:DescribeLaunchTemplateVersions"],
  ];
  const onOwn = [
    ...["autoscaling:SetDesiredCapacity", "autoscaling:UpdateAutoScalingGroup", "autoscaling:SetInstanceHealth"],
    ...[
      "autoscaling:TerminateInstanceInAutoScalingGroup",
      "autoscaling:CompleteLifecycleAction",
      "ec2:GetConsoleOutput",
    ],
  ];
  return policyOf(
    // AWS cannot limit these to some resources.
    { Action: reads, Resource: "*" },
    { Action: onOwn, Resource: "*", Condition: { StringEquals: { [`aws:ResourceTag/${clusterTag}`]: clusterId } } },
    { Action: ["sqs:ReceiveMessage", "sqs:DeleteMessage"], Resource: queueArn },
  );
}
