// Seeded clusters and workloads. Nothing here needs a server.
import fc from "fast-check";
import type { Plan } from "../../../components/fit/fixes";
import { hostLabel, planNodes, type SizeOf, zoneLabel } from "../../../components/fit/nodes";
import { listMachines } from "../../../components/model/machines";
import { specOf, zones } from "../../unit/support/settings";

export interface Manifest {
  apiVersion: string;
  kind: string;
  metadata: { name: string; namespace?: string; annotations?: Record<string, string> };
  spec: { replicas?: number; template: { metadata: { labels: object }; spec: Record<string, unknown> } };
}

const sizes: Record<string, ReturnType<SizeOf>> = {
  "t3.small": { cpus: 2, memoryMib: 2048, architecture: "amd64" },
  "t3.medium": { cpus: 2, memoryMib: 4096, architecture: "amd64" },
  "c6g.xlarge": { cpus: 4, memoryMib: 8192, architecture: "arm64" },
};

const oneOf = fc.constantFrom;
const between = (min: number, max: number) => fc.integer({ min, max });
const sometimes = <T>(percent: number, value: fc.Arbitrary<T>) =>
  fc.oneof({ weight: percent, arbitrary: value }, { weight: 100 - percent, arbitrary: fc.constant(undefined) });
const upTo = <T>(maxLength: number, item: fc.Arbitrary<T>) => fc.array(item, { minLength: 1, maxLength });
const record = <T>(model: { [Key in keyof T]: fc.Arbitrary<T[Key]> }) => fc.record<T>(model) as fc.Arbitrary<T>;

const instanceType = oneOf(...Object.keys(sizes));
const taint = record({
  key: oneOf("dedicated"),
  value: oneOf("a", "b"),
  effect: oneOf("NoSchedule", "NoExecute", "PreferNoSchedule"),
});
const labels = oneOf<object>({}, { disk: "ssd", rack: "1" }, { disk: "hdd", rack: "2" }, { rack: "3" });

export const clusters: fc.Arbitrary<Plan> = record({
  network: record({ zones: between(1, 3) }),
  controlPlane: record({ count: oneOf(1, 1, 1, 3), schedulable: oneOf(false, false, true), eventsEtcd: fc.boolean() }),
  general: record({ count: between(1, 4), instanceType, labels }),
  special: record({ count: between(0, 2), instanceType, labels, taints: fc.array(taint, { maxLength: 1 }) }),
  // A low limit brings pods per node within reach of a small case.
  pods: oneOf(110, 110, 110, 8),
}).map(({ general, special, pods, ...settings }) => {
  const spec = specOf({ ...settings, workers: { general, special } });
  return {
    spec,
    machines: listMachines(spec, zones.slice(0, settings.network.zones)),
    // A Node object states exactly what is allocatable, so the margin for a real kernel does not apply.
    nodesOf: (machines) =>
      planNodes(machines, (type) => sizes[type]).map((node) => ({
        ...node,
        least: { ...node.most, pods },
        most: { ...node.most, pods },
      })),
  };
});

const amounts = record({
  cpu: sometimes(80, oneOf<string | number>("50m", "100m", "250m", "300m", 0.5, "700m", "0.9", 1, "1500m")),
  memory: sometimes(70, oneOf("64Mi", "200Mi", "256Mi", "500M", "512Mi", "0.75Gi", "1Gi", "15e8")),
  "ephemeral-storage": sometimes(4, oneOf("10Gi", "20G")),
});
const resources = fc.oneof(
  record({ requests: amounts }),
  record({ requests: amounts }),
  record({ limits: amounts }),
  oneOf({}),
);
const hostPort = record({
  port: oneOf(80, 80, 443, 8081),
  protocol: oneOf("TCP", "TCP", "UDP"),
  hostIP: sometimes(25, oneOf("10.0.0.1", "10.0.0.2", "0.0.0.0")),
});
const nodeRequirement = oneOf<object>(
  { key: "disk", operator: "In", values: ["ssd", "hdd"] },
  { key: "disk", operator: "NotIn", values: ["hdd"] },
  { key: "rack", operator: "Exists" },
  { key: "rack", operator: "Gt", values: ["1"] },
  { key: "rack", operator: "Lt", values: ["3"] },
  { key: "node-role.kubernetes.io/control-plane", operator: "DoesNotExist" },
  { key: zoneLabel, operator: "In", values: zones.slice(0, 2) },
);
const toleration = oneOf<object>(
  { operator: "Exists" },
  { key: "dedicated", operator: "Exists" },
  { key: "dedicated", value: "a" },
  { key: "dedicated", value: "b", effect: "NoSchedule" },
  { key: "node-role.kubernetes.io/control-plane", effect: "NoSchedule" },
);
const required = <T>(rules: fc.Arbitrary<T>) => record({ requiredDuringSchedulingIgnoredDuringExecution: rules });

function podSpec(name: string, kind: string): fc.Arbitrary<Record<string, unknown>> {
  const own = { matchLabels: { app: name } };
  const others = [
    { matchLabels: { app: "w0" } },
    { matchLabels: { app: "w1" } },
    { matchLabels: { tier: "back" } },
    { matchExpressions: [{ key: "app", operator: "In", values: ["w0", "w2"] }] },
  ];
  const topologyKey = oneOf(hostLabel, hostLabel, hostLabel, zoneLabel, zoneLabel, "rack");
  const term = (labelSelector: fc.Arbitrary<object>) =>
    record({
      topologyKey,
      labelSelector,
      namespaces: sometimes(10, oneOf(["default", "other"])),
      namespaceSelector: sometimes(10, oneOf({})),
    });
  const mostlyOwn = oneOf<object>(own, own, own, own, own, own, ...others);
  const policy = sometimes(40, oneOf("Honor", "Ignore"));
  const spread = record({
    topologyKey,
    labelSelector: mostlyOwn,
    maxSkew: between(1, 2),
    whenUnsatisfiable: oneOf("DoNotSchedule"),
    minDomains: sometimes(15, between(2, 4)),
    nodeAffinityPolicy: policy,
    nodeTaintsPolicy: policy,
  });
  const spreads = fc.uniqueArray(spread, { minLength: 1, maxLength: 2, selector: (one) => one.topologyKey });
  // A DaemonSet with rules that depend on order is declared unknown, so there is nothing to compare.
  const ordered = kind === "DaemonSet" ? 0 : 1;
  return record({
    containers: upTo(kind === "DaemonSet" ? 1 : 2, resources),
    init: sometimes(20, upTo(2, record({ resources, restartPolicy: sometimes(50, oneOf("Always")) }))),
    port: sometimes(15, hostPort),
    hostNetwork: sometimes(15, oneOf(true)),
    nodeSelector: sometimes(
      12,
      oneOf<object>({ disk: "ssd" }, { "kubernetes.io/arch": "amd64" }, { "kubernetes.io/os": "linux" }),
    ),
    tolerations: sometimes(35, upTo(2, toleration)),
    topologySpreadConstraints: sometimes(25 * ordered, spreads),
    affinity: record({
      nodeAffinity: sometimes(
        15,
        required(record({ nodeSelectorTerms: upTo(2, record({ matchExpressions: upTo(2, nodeRequirement) })) })),
      ),
      podAffinity: sometimes(15 * ordered, required(upTo(2, term(oneOf<object>(own, own, ...others))))),
      podAntiAffinity: sometimes(30, required(upTo(2, term(mostlyOwn)))),
    }),
  }).map(({ containers, init, port, ...rest }) => {
    const ports = port && [
      {
        containerPort: port.port,
        hostPort: rest.hostNetwork ? undefined : port.port,
        protocol: port.protocol,
        hostIP: port.hostIP,
      },
    ];
    return {
      ...rest,
      containers: containers.map((resources, index) => ({ resources, ports: index === 0 ? ports : undefined })),
      initContainers: init,
    };
  });
}

function manifest(name: string, kinds: string[]): fc.Arbitrary<Manifest> {
  return oneOf(...kinds).chain((kind) =>
    record({
      apiVersion: oneOf(kind === "Job" ? "batch/v1" : "apps/v1"),
      kind: oneOf(kind),
      metadata: record({
        name: oneOf(name),
        namespace: oneOf("default", "default", "default", "default", "other"),
        annotations:
          kind === "Job" ? record({ "helm.sh/hook": oneOf("pre-install", "post-install", "test") }) : oneOf({}),
      }),
      spec: record({
        replicas: kind === "Job" || kind === "DaemonSet" ? oneOf(undefined) : between(1, 3),
        template: record({
          metadata: record({ labels: record({ app: oneOf(name), tier: oneOf("front", "back") }) }),
          spec: podSpec(name, kind),
        }),
      }),
    }),
  );
}

const replicated = ["Deployment", "StatefulSet"];

/** One to four replicated workloads, sometimes with a DaemonSet or a hook. */
export const releases: fc.Arbitrary<Manifest[]> = fc
  .tuple(
    sometimes(25, manifest("agent", ["DaemonSet"])),
    manifest("w0", replicated),
    sometimes(75, manifest("w1", replicated)),
    sometimes(50, manifest("w2", replicated)),
    sometimes(25, manifest("w3", replicated)),
    sometimes(20, manifest("hook", ["Job"])),
  )
  // Through JSON, as a rendered chart has no undefined values.
  .map((all) => JSON.parse(JSON.stringify(all.filter(Boolean))));

export function sample<T>(arbitrary: fc.Arbitrary<T>, seed: number, count: number): T[] {
  return fc.sample(arbitrary, { seed, numRuns: count, unbiased: true });
}
