// Every Helm release of a cluster, in the one form from which it is both judged and installed.
import { defaultTimeoutSeconds } from "./chart-settings";
import { argocdValues, flannelValues, type Values } from "./chart-values";
import type { Spec } from "./settings";

export interface ReleaseSpec {
  /** Its settings: `flannel`, `argocd` or `charts.NAME`. */
  path: string;
  name: string;
  namespace: string;
  chart: string;
  repo?: string;
  version?: string;
  /** This program's values, under the user's. */
  defaults: Values;
  /** The user's, which may hold secrets and Pulumi outputs. */
  values: Values;
  /** Whether a null removes the chart's default, as in Helm. The provider drops nulls unless it is told otherwise. */
  keepsNulls: boolean;
  timeoutSeconds: number;
}

export const argocdNamespace = "argocd";

function addon(spec: Spec, name: "flannel" | "argocd", chart: string, repo: string): Omit<ReleaseSpec, "namespace"> {
  const settings = spec[name];
  return {
    path: name,
    name,
    ...(settings.chart ? { chart: settings.chart } : { chart, repo: spec.mirrors.charts ?? repo }),
    version: settings.chartVersion,
    defaults: name === "flannel" ? flannelValues(spec) : argocdValues(spec),
    values: settings.values,
    keepsNulls: false,
    timeoutSeconds: defaultTimeoutSeconds,
  };
}

export function flannelRelease(spec: Spec): ReleaseSpec {
  return { ...addon(spec, "flannel", "flannel", "https://flannel-io.github.io/flannel/"), namespace: "kube-flannel" };
}

export function argocdRelease(spec: Spec): ReleaseSpec {
  return { ...addon(spec, "argocd", "argo-cd", "https://argoproj.github.io/argo-helm"), namespace: argocdNamespace };
}

export function addonReleases(spec: Spec): ReleaseSpec[] {
  return [flannelRelease(spec), ...(spec.argocd.enabled ? [argocdRelease(spec)] : [])];
}

/** By name, since Pulumi does not keep the stack file's order. */
export function chartReleases({ charts }: Spec): ReleaseSpec[] {
  return Object.entries(charts)
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([name, { namespace = name, ...settings }]) => ({
      ...settings,
      path: `charts.${name}`,
      name,
      namespace,
      defaults: {},
      keepsNulls: true,
    }));
}

export function listReleases(spec: Spec): ReleaseSpec[] {
  return [...addonReleases(spec), ...chartReleases(spec)];
}

export function sourceOf({ chart }: ReleaseSpec): "registry" | "path" | "repository" {
  return chart.startsWith("oci://") ? "registry" : chart.includes("/") ? "path" : "repository";
}
