import { error, type Finding, warning } from "../model/findings";
import type { ClusterRecord } from "../model/record";
import type { Spec } from "../model/settings";

const path = "network.secondaryInterface";

export function secondaryInterface({ network }: Spec): Finding[] {
  if (network.secondaryInterface) {
    if (network.topology === "private") return [];
    const risk =
      "AWS gives a stopped machine with two interfaces no public address back, and with it go SSH and the internet.";
    return [warning("stop-loses-address", path, `${risk} Reboot nodes instead, and replace one that was stopped.`)];
  }
  if (network.advertiseOn === "primary") return [];
  const fix = "Set it to true, or set network.advertiseOn to primary.";
  return [error("no-second-interface", path, `network.advertiseOn: secondary needs this interface. ${fix}`)];
}

/** A move that has not finished is in no record, so one edit can still revert it. */
export function removedInterface({ network }: Spec, { addresses }: ClusterRecord): Finding[] {
  if (network.secondaryInterface || addresses?.advertiseOn !== "secondary") return [];
  const fix = "Keep it until `pulumi up` has succeeded with network.advertiseOn: primary, and remove it then.";
  return [error("interface-in-use", path, `The cluster runs on this interface. ${fix}`)];
}
