// Every Helm release of a cluster, in the one form from which it is both judged and installed.
import type { AddonSettings } from "./addon-settings";
import { cloudControllerValues, ebsCsiValues } from "./aws-addons-values";
import { defaultTimeoutSeconds } from "./chart-settings";
import { argocdValues, flannelValues, type Values } from "./chart-values";
import { controlPlaneRole } from "./machines";
import type { Spec } from "./settings";

export interface ReleaseSpec {
  /** Its settings: `flannel`, `argocd`, `addons.NAMERelease` or `charts.NAME`. */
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
  timeoutSeconds: number;
  username?: Spec["charts"][string]["username"];
  password?: Spec["charts"][string]["password"];
  /** Other releases' names. */
  dependsOn?: string[];
}

export const argocdNamespace = "argocd";

export const cloudControllerPath = "addons.cloudControllerRelease";
export const ebsCsiPath = "addons.ebsCsiRelease";
export const metricsServerPath = "addons.metricsServerRelease";

type Addon = Pick<ReleaseSpec, "path" | "name" | "namespace" | "chart" | "defaults"> & { repo: string };

function addon(spec: Spec, settings: AddonSettings, { chart, repo, ...own }: Addon): ReleaseSpec {
  return {
    ...own,
    ...(settings.chart ? { chart: settings.chart } : { chart, repo: spec.mirrors.charts ?? repo }),
    version: settings.chartVersion,
    values: settings.values,
    timeoutSeconds: defaultTimeoutSeconds,
  };
}

export function flannelRelease(spec: Spec): ReleaseSpec {
  return addon(spec, spec.flannel, {
    path: "flannel",
    name: "flannel",
    namespace: "kube-flannel",
    chart: "flannel",
    repo: "https://flannel-io.github.io/flannel/",
    defaults: flannelValues(spec),
  });
}

export function argocdRelease(spec: Spec): ReleaseSpec {
  return addon(spec, spec.argocd, {
    path: "argocd",
    name: "argocd",
    namespace: argocdNamespace,
    chart: "argo-cd",
    repo: "https://argoproj.github.io/argo-helm",
    defaults: argocdValues(spec),
  });
}

export function cloudControllerRelease(spec: Spec): ReleaseSpec {
  return addon(spec, spec.addons.cloudControllerRelease, {
    path: cloudControllerPath,
    name: "aws-cloud-controller-manager",
    namespace: "kube-system",
    chart: "aws-cloud-controller-manager",
    repo: "https://kubernetes.github.io/cloud-provider-aws",
    defaults: cloudControllerValues(spec),
  });
}

export function ebsCsiRelease(spec: Spec, clusterId?: string): ReleaseSpec {
  return addon(spec, spec.addons.ebsCsiRelease, {
    path: ebsCsiPath,
    name: "aws-ebs-csi-driver",
    namespace: "kube-system",
    chart: "aws-ebs-csi-driver",
    repo: "https://kubernetes-sigs.github.io/aws-ebs-csi-driver",
    defaults: ebsCsiValues(spec, clusterId),
  });
}

export function metricsServerRelease(spec: Spec): ReleaseSpec {
  return addon(spec, spec.addons.metricsServerRelease, {
    path: metricsServerPath,
    name: "metrics-server",
    namespace: "kube-system",
    chart: "metrics-server",
    repo: "https://kubernetes-sigs.github.io/metrics-server/",
    // While it has no pod, no namespace can be deleted, so it must not depend on the workers.
    defaults: {
      tolerations: [{ key: controlPlaneRole, operator: "Exists", effect: "NoSchedule" }],
      // It reads the CA only when it starts, and the kubelets' new certificates are from the new one.
      ...(spec.keys.generation > 0 && { podAnnotations: { "kubeadm-aws/keys": String(spec.keys.generation) } }),
    },
  });
}

export function addonReleases(spec: Spec): ReleaseSpec[] {
  return [
    flannelRelease(spec),
    ...(spec.addons.cloudController ? [cloudControllerRelease(spec)] : []),
    ...(spec.addons.ebsCsi ? [ebsCsiRelease(spec)] : []),
    ...(spec.addons.metricsServer ? [metricsServerRelease(spec)] : []),
    ...(spec.argocd.enabled ? [argocdRelease(spec)] : []),
  ];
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
    }));
}

export function listReleases(spec: Spec): ReleaseSpec[] {
  return [...addonReleases(spec), ...chartReleases(spec)];
}

/** The paths of the releases that are ready before this one starts, by `dependsOn`. With a cycle, its own is among them. */
export function earlierReleases({ charts }: Pick<Spec, "charts">, path: string): Set<string> {
  const isChart = (name: string): boolean => Object.hasOwn(charts, name);
  const own = path.replace(/^charts\./, "");
  const names = new Set(own !== path && isChart(own) ? charts[own]?.dependsOn : []);
  for (const name of names) if (isChart(name)) for (const next of charts[name]?.dependsOn ?? []) names.add(next);
  return new Set([...names].map((name) => (isChart(name) ? `charts.${name}` : name)));
}

export function sourceOf({ chart }: ReleaseSpec): "registry" | "path" | "repository" {
  return chart.startsWith("oci://") ? "registry" : chart.includes("/") ? "path" : "repository";
}
