// The API's own name in Route 53.
import * as aws from "@pulumi/aws";
import * as pulumi from "@pulumi/pulumi";
import type { HostedZone } from "../checks/dns";
import type { Spec } from "../spec/settings";
import type { ApiLoadBalancer } from "./load-balancer";

export async function readHostedZone({ api }: Spec, opts: pulumi.InvokeOptions): Promise<HostedZone | undefined> {
  if (!api.hostedZoneId) return undefined;
  const { name, privateZone } = await aws.route53.getZone({ zoneId: api.hostedZoneId }, opts).catch((error: Error) => {
    const fix = "Use the id of a public hosted zone in this account.";
    throw new pulumi.RunError(`api.hostedZoneId: The zone cannot be read. ${fix}\n${error.message}`);
  });
  return { name, isPrivate: privateZone === true };
}

export function createDnsRecord(name: string, { api }: Spec, to: ApiLoadBalancer, opts: pulumi.ResourceOptions): void {
  if (!api.dnsName || !api.hostedZoneId) return;
  const aliases = [{ name: to.dnsName, zoneId: to.zoneId, evaluateTargetHealth: false }];
  new aws.route53.Record(`${name}-api`, { zoneId: api.hostedZoneId, name: api.dnsName, type: "A", aliases }, opts);
}
