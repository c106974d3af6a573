// The API's own name in Route 53.
import * as aws from "@pulumi/aws";
import type * as pulumi from "@pulumi/pulumi";
import type { Spec } from "../model/settings";
import type { ApiLoadBalancer } from "./load-balancer";

export function createDnsRecord(
  name: string,
  { api }: Spec,
  to: ApiLoadBalancer,
  opts: pulumi.ResourceOptions,
): pulumi.Resource | undefined {
  if (!api.dnsName || !api.hostedZoneId) return undefined;
  const aliases = [{ name: to.dnsName, zoneId: to.zoneId, evaluateTargetHealth: false }];
  return new aws.route53.Record(
    `${name}-api`,
    { zoneId: api.hostedZoneId, name: api.dnsName, type: "A", aliases },
    opts,
  );
}
