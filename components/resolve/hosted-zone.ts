import * as aws from "@pulumi/aws";
import type * as pulumi from "@pulumi/pulumi";
import type { HostedZone } from "../checks/dns";
import { isWaiting, type Spec } from "../model/settings";
import { blame } from "./blame";

export async function readHostedZone(
  { api, standIns }: Spec,
  opts: pulumi.InvokeOptions,
): Promise<HostedZone | undefined> {
  if (!api.hostedZoneId || isWaiting({ standIns }, "api.hostedZoneId")) return undefined;
  const problem = "The zone cannot be read. Use the id of a hosted zone in this account.";
  const { name, privateZone } = await aws.route53
    .getZone({ zoneId: api.hostedZoneId }, opts)
    .catch(blame("api.hostedZoneId", problem));
  return { name, isPrivate: privateZone === true };
}
