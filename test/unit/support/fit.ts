import { checkFit, type Release, type SizeOf } from "../../../components/fit";
import type { Finding } from "../../../components/model/findings";
import { listMachines } from "../../../components/model/machines";
import { specOf, zones } from "./settings";

export const host = "kubernetes.io/hostname";
export const zone = "topology.kubernetes.io/zone";

const sizes: Record<string, ReturnType<SizeOf>> = {
  "t3.medium": { cpus: 2, memoryMib: 4096, architecture: "amd64" },
  "t4g.medium": { cpus: 2, memoryMib: 4096, architecture: "arm64" },
};

export const workers = (count: number, more: object = {}) => ({ workers: { general: { count, ...more } } });
export const release = (name: string, objects: unknown[]): Release => ({
  path: `charts.${name}`,
  namespace: "apps",
  objects,
});

export function fitOfReleases(releases: Release[], settings: object = {}): Finding[] {
  const spec = specOf(settings);
  return checkFit(spec, listMachines(spec, zones), (type) => sizes[type], releases);
}

/** By default on one tainted control plane and two workers, each with 1830m of CPU beside flannel and their reservation. */
export const fitOf = (objects: unknown[], settings: object = {}) => fitOfReleases([release("app", objects)], settings);

export const codes = (findings: Finding[]) => findings.map(({ severity, code }) => `${severity} ${code}`);

export function object(apiVersion: string, kind: string, name: string, spec?: object, annotations?: object) {
  return { apiVersion, kind, metadata: { name, annotations }, spec };
}

const template = (app: string, pod: object) => ({ metadata: { labels: { app } }, spec: { containers: [{}], ...pod } });

export const statefulSet = (name: string, replicas: number, pod: object = {}, more: object = {}) =>
  object("apps/v1", "StatefulSet", name, { replicas, template: template(name, pod), ...more });
export const deployment = (...args: Parameters<typeof statefulSet>) => ({
  ...statefulSet(...args),
  kind: "Deployment",
});
export const daemonSet = (name: string, pod: object, more: object = {}) =>
  object("apps/v1", "DaemonSet", name, { template: template(name, pod), ...more });
export const job = (name: string, pod: object, hook?: string) =>
  object("batch/v1", "Job", name, { template: template(name, pod) }, hook ? { "helm.sh/hook": hook } : undefined);

export const container = (requests: object, more: object = {}) => ({ resources: { requests }, ...more });
export const cpu = (amount: string | number) => ({ containers: [container({ cpu: amount })] });
export const port = (more: object = {}) => ({
  containers: [{ ports: [{ containerPort: 80, hostPort: 80, ...more }] }],
});

const podRule =
  (rule: string) =>
  (app: string, topologyKey = host, more: object = {}) => ({
    affinity: {
      [rule]: {
        requiredDuringSchedulingIgnoredDuringExecution: [
          { topologyKey, labelSelector: { matchLabels: { app } }, ...more },
        ],
      },
    },
  });
export const apart = podRule("podAntiAffinity");
export const beside = podRule("podAffinity");

export const spread = (app: string, topologyKey = host, more: object = {}) => ({
  topologySpreadConstraints: [
    { topologyKey, maxSkew: 1, whenUnsatisfiable: "DoNotSchedule", labelSelector: { matchLabels: { app } }, ...more },
  ],
});
