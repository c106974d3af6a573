// What a pool with `scaling` cannot have.
import { markTags } from "../model/autoscaler-tags";
import { error, type Finding, warning } from "../model/findings";
import { valuesOf } from "../model/kubeadm/arguments";
import { webhookFlag } from "../model/kubeadm/authenticator";
import type { MachineSpec } from "../model/machines";
import { groupsOf, hasScaling, scalingPools } from "../model/scaling";
import { poolLabel } from "../model/scaling-names";
import type { Spec } from "../model/settings";
import { plural } from "../model/words";
import { spareUserData } from "./host";
import type { RegionFacts } from "./region";

/** Of a group's 50, after the names and the sizes that every group has. */
const spareTags = 41;
const maxTagKey = 128;

const when = (wrong: boolean, finding: Finding): Finding[] => (wrong ? [finding] : []);

export function checkScaling(spec: Spec): Finding[] {
  const ofPools = Object.entries(spec.workers).flatMap(([pool, settings]) => checkPool(spec, pool, settings));
  if (!hasScaling(spec)) return ofPools;
  const interfaces =
    "A scaling pool's machines cannot have a second interface. Turn this off, or give each pool a count.";
  const webhook = "Scaling pools join through this webhook. Remove it, or give each pool a count.";
  return [
    ...ofPools,
    ...when(spec.network.secondaryInterface, error("scaling-unsupported", "network.secondaryInterface", interfaces)),
    ...when(
      valuesOf(spec.controlPlane.extraArgs.apiServer, webhookFlag).length > 0,
      error("reserved-argument", `controlPlane.extraArgs.apiServer.${webhookFlag}`, webhook),
    ),
  ];
}

function checkPool({ tags, slots }: Spec, pool: string, settings: Spec["workers"][string]): Finding[] {
  const { scaling, otherInstanceTypes = [], labels, kubelet } = settings;
  const path = `workers.${pool}`;
  if (!scaling) {
    const message = "Only a pool with `scaling` can choose among types. Set that, or remove this.";
    return when(otherInstanceTypes.length > 0, error("needs-scaling", `${path}.otherInstanceTypes`, message));
  }
  const keys = Object.keys(markTags({ ...settings, pool }));
  const count = keys.length + Object.keys(tags).length;
  const unsupported = (at: string, message: string): Finding => error("scaling-unsupported", at, message);
  return [
    ...when(scaling.min > scaling.max, error("scaling-limits", `${path}.scaling.min`, "It is above max. Lower it.")),
    ...when(
      poolLabel in labels,
      error("reserved-label", `${path}.labels`, `The cluster sets ${poolLabel}. Remove it.`),
    ),
    ...when(
      count > spareTags,
      unsupported(
        path,
        `Its labels, its taints and \`tags\` all become tags of its groups. Remove ${count - spareTags} of them.`,
      ),
    ),
    ...keys
      .filter(({ length }) => length > maxTagKey)
      .map((key) =>
        unsupported(path, `AWS refuses the tag ${key}. Shorten its label or taint by ${key.length - maxTagKey}.`),
      ),
    ...when(
      JSON.stringify(kubelet.extraArgs).length > spareUserData,
      unsupported(
        `${path}.kubelet.extraArgs`,
        `They go into EC2's user data. Keep them to ${spareUserData} characters.`,
      ),
    ),
    ...Object.keys(slots)
      .filter((slot) => slot.replace(/-\d+$/, "") === pool)
      .map((slot) =>
        unsupported(`slots.${slot}`, `A scaling pool has no slots. Remove it, and use ${path}.generation.`),
      ),
  ];
}

export function zonesWithoutRoom(machines: MachineSpec[], zones: string[]): Finding[] {
  return scalingPools(machines).flatMap(({ path, scaling, zones: own = zones }) => {
    const closed = groupsOf(scaling, own).flatMap(({ zone, max }) => (max === 0 ? zone : []));
    const why = `It is split among the zones, so ${closed.join(" and ")} can have no machine, and a pod that needs one there stays Pending.`;
    return when(
      closed.length > 0,
      warning("zone-without-room", `${path}.scaling.max`, `${why} Raise it, or set ${path}.zones.`),
    );
  });
}

/** The autoscaler takes all machines of a group to be alike. */
export function mixedTypes(machines: MachineSpec[], { instanceTypes }: RegionFacts): Finding[] {
  const describe = (type: string): string | undefined => {
    const facts = instanceTypes.get(type);
    return (
      facts &&
      `${facts.architecture} with ${facts.cpus} CPUs and ${facts.memoryMib / 1024} GiB${facts.gpus ? `, and ${plural(facts.gpus, "GPU")}` : ""}`
    );
  };
  return scalingPools(machines).flatMap(({ path, instanceType, otherInstanceTypes = [] }) =>
    otherInstanceTypes.flatMap((other, index) => {
      const [own, theirs] = [describe(instanceType), describe(other)];
      const message = `${other} is ${theirs}, and ${instanceType} is ${own}. Give it a pool of its own.`;
      return own && theirs && own !== theirs
        ? error("mixed-types", `${path}.otherInstanceTypes[${index}]`, message)
        : [];
    }),
  );
}
