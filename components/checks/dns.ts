import { error, type Finding } from "../model/findings";
import type { Spec } from "../model/settings";

export interface HostedZone {
  name: string;
  isPrivate: boolean;
}

export function zoneNeedsName({ api }: Spec): Finding[] {
  if (!api.hostedZoneId || api.dnsName) return [];
  return [error("dns-zone", "api.dnsName", "api.hostedZoneId needs it. Give the name, or remove the zone.")];
}

/** The provider would add the zone's name to a name outside it, and so make a record that no certificate has. */
export function checkHostedZone({ api, network }: Spec, zone: HostedZone | undefined): Finding[] {
  if (!zone || !api.dnsName) return [];
  if (zone.isPrivate && network.access === "internet") {
    const fix = "Use a public one, or remove this setting and make the record yourself.";
    return [error("dns-zone", "api.hostedZoneId", `This zone is private, and the name must resolve anywhere. ${fix}`)];
  }
  const domain = zone.name.replace(/\.$/, "");
  if (`.${api.dnsName}`.endsWith(`.${domain}`)) return [];
  return [error("dns-zone", "api.dnsName", `It is not in the zone ${domain}. Use a name that ends so, or its zone.`)];
}
