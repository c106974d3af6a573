// Pods keep their tokens for up to a day, so the issuer of those must stay in the list for that long.
import { hidden } from "../../model/applied";
import { error, type Finding, warning } from "../../model/findings";
import { ownIssuer, valuesOf } from "../../model/kubeadm/arguments";
import type { Spec } from "../../model/settings";

const name = "service-account-issuer";
const issuersOf = ({ controlPlane }: Spec): string[] => [
  ...valuesOf(controlPlane.extraArgs.apiServer, name),
  ownIssuer,
];

export function issuerChange(spec: Spec, applied: Spec | undefined): Finding[] {
  const [[signed], now, path] = [
    applied ? issuersOf(applied) : [],
    issuersOf(spec),
    `controlPlane.extraArgs.apiServer.${name}`,
  ];
  if (!signed || signed === hidden || signed === now[0]) return [];
  if (!now.includes(signed)) {
    const fix = `List it after the new one, which is ${ownIssuer} to go back, and take it out a day later.`;
    return [
      error("issuer-dropped", path, `Running pods have tokens of the present issuer, and would be locked out. ${fix}`),
    ];
  }
  const why = "New tokens name another issuer. The present one stays in the list, so running pods keep theirs.";
  return [warning("issuer-changed", path, `${why} Tell whatever checks these tokens outside the cluster.`)];
}
