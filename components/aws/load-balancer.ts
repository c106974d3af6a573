import * as aws from "@pulumi/aws";
import type * as pulumi from "@pulumi/pulumi";
import { Component } from "../component";
import { apiPort } from "../model/api-port";
import { balancerCheck, healthPath } from "../model/health";
import { tags } from "../model/tags";
import type { Network } from "./network";

export interface ApiLoadBalancerArgs {
  clusterId: string;
  /** A public one has an Elastic IP in each zone. */
  scheme: "internal" | "public";
  network: Network;
  securityGroupId: pulumi.Input<string>;
}

/** A network load balancer in front of the API servers. Its name and addresses last as long as the cluster. */
export class ApiLoadBalancer extends Component {
  readonly scheme: ApiLoadBalancerArgs["scheme"];
  readonly dnsName: pulumi.Output<string>;
  /** The hosted zone of `dnsName`, for an alias record. */
  readonly zoneId: pulumi.Output<string>;
  readonly elasticIps: pulumi.Output<string>[] = [];
  readonly targetGroupArn: pulumi.Output<string>;
  /** Of its targets, in CloudWatch. */
  readonly metricDimensions: Record<string, pulumi.Output<string>>;

  constructor(name: string, args: ApiLoadBalancerArgs, opts?: pulumi.ComponentResourceOptions) {
    super("ApiLoadBalancer", name, opts);
    const { clusterId, scheme, network } = args;
    const child = { parent: this };
    const ownTags = tags(clusterId, `${scheme}-api`);
    const subnetIds = scheme === "internal" ? network.internalSubnetIds : network.publicSubnetIds;
    const subnetMappings = [...subnetIds].map(([zone, subnetId]) => {
      if (scheme === "internal") return { subnetId };
      const address = new aws.ec2.Eip(`${name}-${zone}`, { domain: "vpc", tags: ownTags }, child);
      this.elasticIps.push(address.publicIp);
      return { subnetId, allocationId: address.allocationId };
    });
    const balancer = new aws.lb.LoadBalancer(
      name,
      {
        loadBalancerType: "network",
        internal: scheme === "internal",
        subnetMappings,
        securityGroups: [args.securityGroupId],
        enableCrossZoneLoadBalancing: true,
        tags: ownTags,
      },
      // AWS refuses a public load balancer in a VPC that has no gateway yet.
      { ...child, dependsOn: network.internet },
    );
    const targets = new aws.lb.TargetGroup(
      name,
      {
        vpcId: network.vpcId,
        port: apiPort,
        protocol: "TCP",
        targetType: "ip",
        // With it, a control plane that the load balancer sends to itself would time out.
        preserveClientIp: "false",
        // A target is deregistered only once its API server has stopped, or is in service at another address.
        deregistrationDelay: 10,
        connectionTermination: true,
        healthCheck: {
          protocol: "HTTPS",
          path: healthPath("readyz"),
          matcher: "200",
          interval: balancerCheck.intervalSeconds,
          timeout: balancerCheck.intervalSeconds - 1,
          healthyThreshold: balancerCheck.threshold,
          unhealthyThreshold: balancerCheck.threshold,
        },
        tags: ownTags,
      },
      child,
    );
    new aws.lb.Listener(
      name,
      {
        loadBalancerArn: balancer.arn,
        port: apiPort,
        protocol: "TCP",
        defaultActions: [{ type: "forward", targetGroupArn: targets.arn }],
        tags: ownTags,
      },
      child,
    );
    this.scheme = scheme;
    this.dnsName = balancer.dnsName.apply((dnsName) => dnsName.toLowerCase());
    this.zoneId = balancer.zoneId;
    this.targetGroupArn = targets.arn;
    this.metricDimensions = { LoadBalancer: balancer.arnSuffix, TargetGroup: targets.arnSuffix };
    this.registerOutputs();
  }
}
