// The API's own name in Route 53.
import * as aws from "@pulumi/aws";
import type * as pulumi from "@pulumi/pulumi";
import type { Spec } from "../model/settings";
import type { ApiLoadBalancer } from "./load-balancer";

export function createDnsRecord(name: string, { api }: Spec, to: ApiLoadBalancer, opts: pulumi.ResourceOptions): void {
  if (!api.dnsName || !api.hostedZoneId) return;
  const aliases = [{ name: to.dnsName, zoneId: to.zoneId, evaluateTargetHealth: false }];
  new aws.route53.Record(`${name}-api`, { zoneId: api.hostedZoneId, name: api.dnsName, type: "A", aliases }, opts);
}
