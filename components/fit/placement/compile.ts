// Builds the problem, following the filters of kube-scheduler's default profile.
import type { PodSpec, SpreadConstraint } from "../input/pod";
import { PodIndex, queryOf, selects } from "../input/pod-index";
import { hostPorts, podRequests } from "../input/requests";
import type { Workload } from "../input/workloads";
import { hostLabel, matchesNode, type PlannedNode, untoleratedTaint } from "../nodes";
import { type Exclusion, type Group, type Problem, remember, type Site, type Tally, type Topology } from "./problem";

const nodeRules = (pod: PodSpec): string =>
  JSON.stringify([[...pod.nodeSelector], pod.affinity.nodeAffinity, pod.tolerations]);

function feed(tally: Tally, groups: Group[]): Tally {
  for (const group of groups) {
    if (!group.feeds.has(tally)) tally.fedBy.push(group);
    group.feeds.add(tally);
  }
  return tally;
}

class Compiler {
  readonly sites: Site[];
  readonly groups: Group[];
  readonly pods: PodIndex<Group>;
  private readonly topologies = new Map<string, Topology>();
  private readonly ports = new Map<string, Tally>();
  private readonly antiTerms = new Map<string, { selected: Exclusion; owners: Tally }>();

  constructor(nodes: PlannedNode[], workloads: Workload[]) {
    this.sites = nodes.map((node, index) => ({ node, index }));
    const admitted = new Map<string, Site[]>();
    this.groups = workloads.map((workload) => {
      const { pod } = workload;
      const sites = remember(admitted, nodeRules(pod), () =>
        this.sites.filter(({ node }) => !untoleratedTaint(pod, node) && matchesNode(pod, node)),
      );
      return { ...workload, requests: podRequests(pod), sites, feeds: new Set(), exclusions: [], ordered: [] };
    });
    this.pods = new PodIndex(this.groups);
  }

  addHostPorts(group: Group): void {
    for (const { port, address } of hostPorts(group.pod)) {
      const on = (where: string): Tally => remember(this.ports, `${port} ${where}`, () => this.tally(hostLabel, []));
      feed(on("some address"), [group]);
      feed(on(address ?? "every address"), [group]);
      const rivals = address ? [on(address), on("every address")] : [on("some address")];
      for (const tally of rivals) group.exclusions.push({ rule: "host-port", tally, subject: port });
    }
  }

  /** It binds both ways: the pods that a term selects must also keep away from the term's owners. */
  addAntiAffinity(group: Group): void {
    for (const term of group.pod.affinity.podAntiAffinity) {
      const [subject, query] = [term.topologyKey, queryOf(term, group)];
      const { selected, owners } = remember(this.antiTerms, JSON.stringify([subject, query]), () => {
        const [found, owners, rule] = [this.pods.find(query), this.tally(subject, []), "anti-affinity" as const];
        for (const other of found) other.exclusions.push({ rule, tally: owners, subject });
        return { selected: { rule, tally: this.tally(subject, found), subject }, owners };
      });
      feed(owners, [group]);
      group.exclusions.push(selected);
    }
  }

  /** Only a pod that matches all of the terms counts for any of them. */
  addAffinity(group: Group): void {
    const terms = group.pod.affinity.podAffinity;
    const [first, ...others] = terms.map((term) => queryOf(term, group));
    if (!first) return;
    const selected = this.pods.find(first).filter((other) => others.every((query) => selects(query, other)));
    const tallies = terms.map(({ topologyKey }) => this.tally(topologyKey, selected));
    group.ordered.push({ rule: "affinity", tallies, selected, selectsItself: selected.includes(group) });
  }

  addSpread(group: Group, constraint: SpreadConstraint): void {
    const { pod } = group;
    const { topologyKey, maxSkew, minDomains = 1, nodeAffinityPolicy, nodeTaintsPolicy } = constraint;
    const keys = pod.topologySpreadConstraints.map((other) => other.topologyKey);
    const scope = JSON.stringify([topologyKey, keys, nodeAffinityPolicy, nodeTaintsPolicy, nodeRules(pod)]);
    // By default a tainted node is a domain too, though the pod can never run there.
    const counts = (node: PlannedNode): boolean =>
      keys.every((key) => node.labels.has(key)) &&
      (nodeAffinityPolicy === "Ignore" || matchesNode(pod, node)) &&
      (nodeTaintsPolicy !== "Honor" || !untoleratedTaint(pod, node));
    const query = queryOf(constraint, group);
    // Here, unlike anywhere else, an empty selector counts no pods.
    const selected = query.labelSelector?.length ? this.pods.find(query) : [];
    const tally = feed({ ...this.topology(topologyKey, scope, counts), fedBy: [] }, selected);
    group.ordered.push({
      rule: "spread",
      tally,
      selected,
      selectsItself: selected.includes(group),
      maxSkew,
      minDomains,
    });
  }

  private tally(key: string, groups: Group[]): Tally {
    return feed({ ...this.topology(key, key, () => true), fedBy: [] }, groups);
  }

  private topology(key: string, scope: string, counts: (node: PlannedNode) => boolean): Topology {
    return remember(this.topologies, scope, () => {
      const numbers = new Map<string, number>();
      const domainOf = this.sites.map(({ node }) => {
        const value = node.labels.get(key);
        return value === undefined || !counts(node) ? undefined : remember(numbers, value, () => numbers.size);
      });
      return { key, domainOf, domains: numbers.size };
    });
  }
}

// Rules that each select every workload grow with the square of their number.
const maxComparisons = 1e6;

/** Gives up, with undefined, on rules that are too many to compare. */
export function compile(nodes: PlannedNode[], workloads: Workload[]): Problem | undefined {
  const compiler = new Compiler(nodes, workloads);
  for (const group of compiler.groups) {
    compiler.addHostPorts(group);
    compiler.addAntiAffinity(group);
    compiler.addAffinity(group);
    for (const constraint of group.pod.topologySpreadConstraints) compiler.addSpread(group, constraint);
    if (compiler.pods.examined > maxComparisons) return undefined;
  }
  return { sites: compiler.sites, groups: compiler.groups };
}
