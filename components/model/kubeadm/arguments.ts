// The user's extra arguments, as the programs get them.
import type { ExtraArgs } from "../program-settings";
import type { Spec } from "../settings";

export type ControlPlaneProgram = keyof Spec["controlPlane"]["extraArgs"];
export type Program = ControlPlaneProgram | "kubelet";

/** kubeadm's. Every token of a new cluster names it. */
export const ownIssuer = "https://kubernetes.default.svc.cluster.local";

/** Lists that the cluster needs something in. An argument would replace kubeadm's, where people mean to add to it. */
const needed: Record<ControlPlaneProgram, Record<string, string[]>> = {
  apiServer: {
    "enable-admission-plugins": ["NodeRestriction"],
    // The first signs new tokens, and all are accepted.
    "service-account-issuer": [ownIssuer],
    "api-audiences": [ownIssuer],
    "requestheader-allowed-names": ["front-proxy-client"],
  },
  controllerManager: { controllers: ["*", "bootstrapsigner", "tokencleaner"] },
  scheduler: {},
};

/** The programs read `_` as `-`. */
export const dashed = (name: string): string => name.replaceAll("_", "-");

/** Every value of the argument, however its name is spelt. */
export function valuesOf(args: ExtraArgs, name: string): string[] {
  return Object.entries(args).flatMap(([given, values]) => (dashed(given) === name ? values : []));
}

/** Of an argument that takes a list with commas. */
export const itemsOf = (values: string[]): string[] =>
  values
    .flatMap((value) => value.split(","))
    .map((item) => item.trim())
    .filter(Boolean);

export const issuerFlag = "service-account-issuer";

/** The settings with pod identity's issuer as the one that signs, and with those that it has had still accepted. */
export function withIssuers(spec: Spec, signing: string | undefined, earlier: string[]): Spec {
  if (!signing && earlier.length === 0) return spec;
  const { controlPlane } = spec;
  const { apiServer } = controlPlane.extraArgs;
  const issuers = [
    ...new Set([...(signing ? [signing] : []), ...valuesOf(apiServer, issuerFlag), ownIssuer, ...earlier]),
  ];
  const others = Object.entries(apiServer).filter(([name]) => dashed(name) !== issuerFlag);
  const extraArgs = { ...controlPlane.extraArgs, apiServer: { ...Object.fromEntries(others), [issuerFlag]: issuers } };
  return { ...spec, controlPlane: { ...controlPlane, extraArgs } };
}

export function mergedArguments({ controlPlane }: Spec, program: ControlPlaneProgram): ExtraArgs {
  const given = controlPlane.extraArgs[program];
  const lists = new Map(Object.entries(needed[program]));
  const merged = Object.keys(given)
    .map(dashed)
    .map((name): [string, string[]] => {
      const [values, own = []] = [valuesOf(given, name), lists.get(name)];
      const missing = own.filter((item) => !itemsOf(values).includes(item));
      // Empty, `requestheader-allowed-names` allows every name.
      if (missing.length === 0 || (name === "requestheader-allowed-names" && itemsOf(values).length === 0))
        return [name, values];
      return [name, name === issuerFlag ? [...values, ...missing] : [[...itemsOf(values), ...missing].join()]];
    });
  return Object.fromEntries(merged);
}

/** As the API server reads `FIRST-LAST` and `FIRST+MORE`. Undefined if it is neither. */
export function nodePortRange({ controlPlane }: Spec): [number, number] | undefined {
  const given = valuesOf(controlPlane.extraArgs.apiServer, "service-node-port-range").at(-1) ?? "30000-32767";
  const [, start, sign, end] = /^(\d+)(?:([-+])(\d+))?$/.exec(given.trim()) ?? [];
  const [first, last] = [Number(start), Number(end ?? start) + (sign === "+" ? Number(start) : 0)];
  return first >= 1 && first <= last && last <= 65535 ? [first, last] : undefined;
}
