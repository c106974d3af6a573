// Turns the releases' untrusted objects into typed ones.
import { z } from "zod";
import { error, type Finding } from "../../model/findings";
import { count, countOrPercent, list, maybe, section, text, word } from "./fields";
import { claimSpec, podSpec, podTemplate } from "./pod";
import { labels, selector } from "./selectors";

export interface Release {
  /** The path of its findings, such as `charts.consul` or a manifest file. */
  path: string;
  /** For objects that name none. */
  namespace: string;
  objects: unknown[];
}

const name = word.refine(Boolean, "It is required");
const header = z.object({ apiVersion: name, kind: name });
const metadata = section({ name: word, namespace: word, labels, annotations: labels });
const limits = { maxSurge: maybe(countOrPercent), maxUnavailable: maybe(countOrPercent) };
const strategy = section({ type: text, rollingUpdate: section(limits) });
const replicated = z.object({ replicas: maybe(count), template: podTemplate });
const job = z.object({ suspend: maybe(z.boolean()), parallelism: maybe(count), template: podTemplate });
const servicePort = section({ port: maybe(count), targetPort: maybe(z.union([count, z.string()])), protocol: text });
const claim = z.object({ metadata, spec: claimSpec });

function kind<Kind extends string, Spec extends z.ZodType>(
  name: Kind,
  spec: Spec,
): z.ZodObject<{ kind: z.ZodLiteral<Kind>; metadata: typeof metadata; spec: Spec }> {
  return z.object({ kind: z.literal(name), metadata, spec });
}

const body = z.discriminatedUnion("kind", [
  kind("Deployment", replicated.extend({ strategy })),
  kind("StatefulSet", replicated.extend({ volumeClaimTemplates: list(claim) })),
  kind("ReplicaSet", replicated),
  kind("ReplicationController", replicated),
  kind("DaemonSet", z.object({ template: podTemplate, updateStrategy: strategy })),
  kind("Job", job),
  kind("CronJob", z.object({ suspend: maybe(z.boolean()), jobTemplate: z.object({ spec: job }) })),
  kind("Pod", podSpec),
  kind("Service", section({ type: text, loadBalancerClass: word, selector: labels, ports: list(servicePort) })),
  kind("PersistentVolumeClaim", claimSpec),
  kind("PersistentVolume", claimSpec),
  kind("StorageClass", section({})).extend({ provisioner: text }),
  kind("LimitRange", section({})),
  kind("ResourceQuota", section({})),
  kind(
    "PodDisruptionBudget",
    section({ selector, minAvailable: maybe(countOrPercent), maxUnavailable: maybe(countOrPercent) }),
  ),
  kind(
    "HorizontalPodAutoscaler",
    section({ minReplicas: maybe(count), scaleTargetRef: section({ kind: text, name: text }) }),
  ),
]);

const knownKinds = new Set<string>(body.options.map(({ shape }) => shape.kind.value));
// A custom resource may share its kind with a built-in one.
const builtIn = /^((apps|batch|policy|autoscaling|extensions|storage\.k8s\.io)\/)?v\d\w*$/;
const listing = z.object({ kind: z.unknown().optional(), items: z.array(z.unknown()).optional() });
const named = z.object({ metadata: z.object({ name }) });

export interface Header {
  path: string;
  apiVersion: string;
  kind: string;
  /** Such as `StatefulSet consul-server`. */
  title: string;
  /** Whether it shows that a program may make a StorageClass once it runs. */
  makesClass: boolean;
}

/** An ordinary object comes "with" its release. The others are hooks. */
export type Phase = "before" | "during" | "with" | "after";
export type KubeObject = z.output<typeof body> & { path: string; title: string; namespace: string; phase: Phase };

export interface Contents {
  headers: Header[];
  /** The objects of the kinds that matter here, without those that an install does not create. */
  objects: KubeObject[];
  findings: Finding[];
}

const hookPhases = new Map<string, Phase>([
  ["pre-install", "before"],
  ["presync", "before"],
  ["sync", "during"],
  ["post-install", "after"],
  ["postsync", "after"],
]);

/** Each time at which an install creates the object. Argo CD's annotation wins where both are set. */
function phasesOf(annotations: Map<string, string>): Phase[] {
  const hooks = annotations.get("argocd.argoproj.io/hook") ?? annotations.get("helm.sh/hook");
  return hooks?.split(",").flatMap((event) => hookPhases.get(event.trim().toLowerCase()) ?? []) ?? ["with"];
}

function unlist(raw: unknown): unknown[] {
  const { kind, items } = listing.safeParse(raw).data ?? {};
  return kind === "List" && items ? items : [raw];
}

const configMap = z.object({ data: z.record(z.string(), z.unknown()) });
const role = z.object({ rules: list(section({ resources: list(text), verbs: list(text) })) });

/** A storage manager's class is in its configuration, or its role names the right to create one. */
function makesClass(kind: string, raw: unknown): boolean {
  const files = kind === "ConfigMap" ? Object.values(configMap.safeParse(raw).data?.data ?? {}) : [];
  const rules = kind === "ClusterRole" ? (role.safeParse(raw).data?.rules ?? []) : [];
  return (
    files.some((file) => typeof file === "string" && /kind"?: *"?StorageClass/.test(file)) ||
    rules.some(
      ({ resources, verbs }) =>
        resources.includes("storageclasses") && (verbs.includes("create") || verbs.includes("*")),
    )
  );
}

function malformed(path: string, title: string, { issues }: z.ZodError): Finding {
  const faults = issues.slice(0, 3).map((issue) => {
    const field = z.core.toDotPath(issue.path).slice(0, 200);
    return field ? `${field}: ${issue.message}` : issue.message;
  });
  return error("malformed-object", path, `${title} is not valid. ${faults.join("; ")}. Correct it, or remove it.`);
}

export function readObjects(releases: Release[]): Contents {
  const headers: Header[] = [];
  const findings: Finding[] = [];
  // By identity, since applying an object twice makes one.
  const objects = new Map<string, KubeObject>();
  for (const release of releases) {
    const { path } = release;
    for (const [index, raw] of release.objects.flatMap(unlist).entries()) {
      if (raw === null || raw === undefined) continue;
      const head = header.safeParse(raw);
      if (!head.success) {
        findings.push(malformed(path, `Object ${index + 1}`, head.error));
        continue;
      }
      const title = `${head.data.kind} ${named.safeParse(raw).data?.metadata.name ?? `(object ${index + 1})`}`;
      headers.push({ ...head.data, path, title, makesClass: makesClass(head.data.kind, raw) });
      if (!knownKinds.has(head.data.kind) || !builtIn.test(head.data.apiVersion)) continue;
      const parsed = body.safeParse(raw);
      if (!parsed.success) {
        findings.push(malformed(path, title, parsed.error));
        continue;
      }
      const { metadata } = parsed.data;
      const namespace = metadata.namespace || release.namespace;
      const identity = `${namespace} ${title} ${metadata.name ? "" : path}`;
      for (const phase of phasesOf(metadata.annotations)) {
        objects.set(`${identity} ${phase}`, { ...parsed.data, path, title, namespace, phase });
      }
    }
  }
  return { headers, objects: [...objects.values()], findings };
}
