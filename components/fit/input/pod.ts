// The fields of a pod that decide where it can run.
import { z } from "zod";
import { count, list, map, maybe, quantity, section, text, word } from "./fields";
import { labels, requirement, selector } from "./selectors";

const required = "requiredDuringSchedulingIgnoredDuringExecution";
const topologyKey = word.refine(Boolean, "Name a node label");
const resources = section({ requests: map(quantity), limits: map(quantity) });
const port = maybe(count.max(65535));

const container = z.object({
  image: text,
  restartPolicy: text,
  resources,
  ports: list(z.object({ name: text, containerPort: port, hostPort: port, hostIP: word, protocol: word })),
});

const podTerm = z.object({
  topologyKey,
  labelSelector: selector,
  namespaces: list(text),
  namespaceSelector: selector,
  matchLabelKeys: list(text),
  mismatchLabelKeys: list(text),
});

const podTerms = section({ [required]: list(podTerm) }).transform((rules) => rules[required]);
const nodeTerm = section({ matchExpressions: list(requirement), matchFields: list(requirement) });
const nodeTerms = section({ [required]: maybe(z.object({ nodeSelectorTerms: list(nodeTerm) })) }).transform(
  (rules) => rules[required]?.nodeSelectorTerms,
);

const policy = maybe(z.enum(["Honor", "Ignore"]));

const spread = z.object({
  topologyKey,
  maxSkew: count.min(1),
  whenUnsatisfiable: z.enum(["DoNotSchedule", "ScheduleAnyway"]),
  labelSelector: selector,
  matchLabelKeys: list(text),
  minDomains: maybe(count),
  nodeAffinityPolicy: policy,
  nodeTaintsPolicy: policy,
});

export const claimSpec = section({
  storageClassName: maybe(word),
  volumeName: word,
  accessModes: list(text),
  volumeMode: text,
});

export const podSpec = z.object({
  containers: z.array(container).min(1),
  initContainers: list(container),
  resources,
  restartPolicy: text,
  hostNetwork: maybe(z.boolean()),
  nodeSelector: labels,
  affinity: section({ nodeAffinity: nodeTerms, podAffinity: podTerms, podAntiAffinity: podTerms }),
  topologySpreadConstraints: list(spread).transform((all) =>
    all.filter(({ whenUnsatisfiable }) => whenUnsatisfiable === "DoNotSchedule"),
  ),
  tolerations: list(section({ key: text, operator: text, value: text, effect: text })),
  volumes: list(
    z.object({
      name: word,
      persistentVolumeClaim: maybe(z.object({ claimName: word })),
      ephemeral: maybe(z.object({ volumeClaimTemplate: section({ spec: claimSpec }) })),
    }),
  ),
  nodeName: text,
  schedulerName: word,
  runtimeClassName: text,
  schedulingGates: list(z.unknown()),
  resourceClaims: list(z.unknown()),
});

export const podTemplate = z.object({ metadata: section({ labels }), spec: podSpec });

export type PodSpec = z.output<typeof podSpec>;
export type PodTerm = z.output<typeof podTerm>;
export type SpreadConstraint = z.output<typeof spread>;
