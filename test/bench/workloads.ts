// The manifests of a large cluster: many small services and a few big ones, in one file for each.

/** Ten services, with 100 pods. */
const team = [
  { kind: "Deployment", replicas: 40, cpu: "500m", memory: "1Gi", spread: true },
  { kind: "Deployment", replicas: 20, cpu: "1", memory: "2Gi", spread: true, apart: true },
  { kind: "Deployment", replicas: 12, cpu: "250m", memory: "512Mi", spread: true },
  { kind: "Deployment", replicas: 9, cpu: "2", memory: "4Gi", pool: "batch" },
  { kind: "StatefulSet", replicas: 5, cpu: "1", memory: "8Gi", pool: "memory", apart: true, spread: true },
  { kind: "StatefulSet", replicas: 3, cpu: "500m", memory: "4Gi", pool: "memory", apart: true },
  { kind: "Deployment", replicas: 4, cpu: "200m", memory: "256Mi", apart: true },
  { kind: "Deployment", replicas: 4, cpu: "100m", memory: "256Mi" },
  { kind: "Deployment", replicas: 2, cpu: "100m", memory: "128Mi", apart: true },
  { kind: "Deployment", replicas: 1, cpu: "50m", memory: "64Mi" },
];

type Service = (typeof team)[number];

export const pools = {
  general: { count: 700, instanceType: "m7i.xlarge" },
  memory: { count: 150, instanceType: "r7i.xlarge", labels: { pool: "memory" } },
  batch: {
    count: 150,
    instanceType: "c7i.2xlarge",
    labels: { pool: "batch" },
    taints: [{ key: "pool", value: "batch", effect: "NoSchedule" }],
  },
};

function podSpec(name: string, { cpu, memory, pool, apart, spread }: Service): object {
  const labelSelector = { matchLabels: { app: name } };
  const container = {
    name: "app",
    image: `registry.example.com/${name}:1.4.2`,
    ports: [{ name: "http", containerPort: 8080 }],
    env: ["LOG_LEVEL", "DATABASE_HOST", "QUEUE"].map((variable) => ({ name: variable, value: `${name}-setting` })),
    resources: { requests: { cpu, memory }, limits: { memory } },
    readinessProbe: { httpGet: { path: "/ready", port: "http" }, periodSeconds: 5 },
  };
  const byHost = [{ labelSelector, topologyKey: "kubernetes.io/hostname" }];
  const byZone = { labelSelector, topologyKey: "topology.kubernetes.io/zone", whenUnsatisfiable: "DoNotSchedule" };
  return {
    containers: [container],
    nodeSelector: pool && { pool },
    tolerations: pool && [{ key: "pool", value: pool, effect: "NoSchedule" }],
    affinity: apart && { podAntiAffinity: { requiredDuringSchedulingIgnoredDuringExecution: byHost } },
    topologySpreadConstraints: spread && [{ ...byZone, maxSkew: 1 }],
  };
}

function objectsOf(name: string, namespace: string, service: Service): object[] {
  const { kind, replicas } = service;
  const labels = { app: name, team: namespace };
  const [metadata, selector] = [{ name, namespace, labels }, { matchLabels: labels }];
  const template = { metadata: { labels }, spec: podSpec(name, service) };
  const budget = { apiVersion: "policy/v1", kind: "PodDisruptionBudget", metadata };
  return [
    { apiVersion: "apps/v1", kind, metadata, spec: { replicas, selector, template } },
    {
      apiVersion: "v1",
      kind: "Service",
      metadata,
      spec: { selector: labels, ports: [{ port: 80, targetPort: "http" }] },
    },
    ...(replicas > 2 ? [{ ...budget, spec: { selector, maxUnavailable: 1 } }] : []),
  ];
}

export function manifests(teams: number): { name: string; pods: number; objects: object[] }[] {
  return Array.from({ length: teams }, (_, number) => `team-${number}`).flatMap((namespace) =>
    team.map((service, index) => {
      const name = `${namespace}-service-${index}`;
      return { name, pods: service.replicas, objects: objectsOf(name, namespace, service) };
    }),
  );
}
