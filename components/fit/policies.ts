import { valueAt } from "../model/chart-values";
import { distinct, type Finding, warning } from "../model/findings";
import type { Spec } from "../model/settings";
import type { Header } from "./input/objects";

/** The API accepts a NetworkPolicy whether or not anything enforces it. */
export function unenforcedPolicies({ networkPolicy, flannel }: Spec, headers: Header[]): Finding[] {
  if (networkPolicy || valueAt(flannel.values, ["netpol", "enabled"]) === true) return [];
  const fix = "Turn it on or, if you run another enforcer, ignore this.";
  const message = `Its NetworkPolicies protect nothing while networkPolicy is false. ${fix}`;
  const policies = headers.filter(
    ({ apiVersion, kind }) => kind === "NetworkPolicy" && apiVersion === "networking.k8s.io/v1",
  );
  return distinct(policies.map(({ path }) => warning("policy-not-enforced", path, message)));
}
