// Runs every check on the releases.
import { distinct, type Finding, unknown } from "../model/findings";
import { ebsCsiPath } from "../model/releases";
import { removedApis } from "./api-versions";
import { earlyClaims } from "./arrival";
import { unservedBalancers } from "./balancers";
import { customResources, lateDefinitions } from "./custom-resources";
import { blockedDrains } from "./disruption-budgets";
import type { Plan } from "./fixes";
import { closedHostPorts } from "./host-network";
import { type KubeObject, readObjects, type Release } from "./input/objects";
import { asksForOtherResources } from "./input/requests";
import { listWorkloads, type Workload } from "./input/workloads";
import { unenforcedPolicies } from "./policies";
import { earlyReleases } from "./release-order";
import { blockedDaemonRollouts } from "./rollouts";
import { checkScheduling } from "./scheduling";
import { unboundClaims } from "./storage";
import { patched, systemPods } from "./system-pods";
import { unknownRule } from "./unknown-rules";

const maxObjects = 20_000;

function unknownSizes({ machines, nodesOf }: Plan): Finding[] {
  const unsized = nodesOf(machines).filter(({ most }) => most.cpu === Infinity);
  return [...new Map(unsized.map(({ machine }) => [machine.path, machine.instanceType]))].map(([path, type]) =>
    unknown(
      "fit-unknown-instance-type",
      `${path}.instanceType`,
      `The size of ${type} is not known, so CPU and memory requests are not judged on it.`,
    ),
  );
}

/** What is placed as usual, but may meet a further limit. */
function partlyJudged(objects: KubeObject[], workloads: Workload[]): Finding[] {
  const note = ({ path, title }: KubeObject, why: string): Finding =>
    unknown("fit-unknown-rule", path, `${title} ${why}, which is not judged.`);
  return [
    ...workloads
      .filter(({ pod }) => asksForOtherResources(pod))
      .map(({ object }) => note(object, "asks for a resource such as huge pages")),
    ...objects
      .filter(({ kind }) => kind === "LimitRange" || kind === "ResourceQuota")
      .map((object) => note(object, "may change or refuse its namespace's pods")),
  ];
}

function placement(plan: Plan, workloads: Workload[]): Finding[] {
  const sizes = unknownSizes(plan);
  const skipped = new Map<KubeObject, Finding>();
  for (const workload of workloads) {
    const [{ object }, why] = [workload, unknownRule(workload, sizes.length === 0)];
    if (why) skipped.set(object, unknown("fit-unknown-rule", object.path, `${object.title} is not judged: it ${why}.`));
  }
  return [...checkScheduling(plan, workloads, ({ object }) => !skipped.has(object)), ...sizes, ...skipped.values()];
}

export function judge(plan: Plan, releases: Release[]): Finding[] {
  const { headers, objects: read, findings } = readObjects([systemPods(plan.spec, releases), ...releases]);
  const objects = read.map(patched);
  const excess = objects[maxObjects];
  if (excess) {
    const message = `There are ${objects.length} workloads, Services, claims and budgets, and at most ${maxObjects} can be judged.`;
    return [...findings, unknown("fit-undecided", excess.path, message)];
  }
  const workloads = listWorkloads(objects);
  const all = [
    ...findings,
    ...removedApis(headers),
    ...unenforcedPolicies(plan.spec, headers),
    ...placement(plan, workloads),
    ...partlyJudged(objects, workloads),
    ...unboundClaims(objects, workloads, headers),
    // The EBS driver's classes are there before any hook.
    ...earlyClaims(
      objects.filter(({ path }) => path !== ebsCsiPath),
      workloads,
    ),
    ...unservedBalancers(objects, workloads, plan),
    ...closedHostPorts(plan.spec, objects, workloads),
    ...customResources(plan.spec, headers),
    ...lateDefinitions(plan.spec, headers),
    ...earlyReleases(plan.spec, objects, workloads),
    ...blockedDaemonRollouts(workloads),
    ...blockedDrains(objects, workloads),
  ];
  // A hook that runs twice, or a workload with two claims, can be found wanting twice.
  return distinct(all);
}
