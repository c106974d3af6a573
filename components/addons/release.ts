import type * as kubernetes from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import type { Spec } from "../spec/settings";
import { mergeValues, type Values } from "./values";

export interface AddonArgs {
  spec: Spec;
  provider: kubernetes.Provider;
  /** When this is deleted too, the add-on's objects are not: destroy then needs no live cluster. */
  clusterLifetime: pulumi.Resource;
}

export function childOptions(parent: pulumi.Resource, args: AddonArgs): pulumi.CustomResourceOptions {
  return { parent, provider: args.provider, deletedWith: args.clusterLifetime };
}

/** Where an add-on's chart comes from, and its values with the user's on top. */
export function chartArgs(
  upstream: { chart: string; repo: string },
  ownValues: Values,
  settings: Spec["flannel"],
  mirror: string | undefined,
): kubernetes.helm.v3.ReleaseArgs {
  return {
    ...(settings.chart
      ? { chart: settings.chart }
      : { chart: upstream.chart, repositoryOpts: { repo: mirror ?? upstream.repo } }),
    version: settings.chartVersion,
    values: pulumi.output(settings.values).apply((values) => mergeValues(ownValues, values)),
    maxHistory: 10,
  };
}
