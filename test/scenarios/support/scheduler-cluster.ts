// Plays the controllers and Helm: makes Nodes and pods, and reports what the real scheduler did with them.
import assert from "node:assert/strict";
import type { Plan } from "../../../components/fit/fixes";
import { podSpec } from "../../../components/fit/input/pod";
import { hostLabel, matchesNode, type PlannedNode, untoleratedTaint } from "../../../components/fit/nodes";
import { systemPods } from "../../../components/fit/system-pods";
import { eventually } from "../../lab/process";
import type { Manifest } from "./scheduler-cases";
import { type Api, steeredScheduler } from "./scheduler-servers";

interface Pod {
  metadata: { name: string; namespace: string; labels?: object };
  spec: Record<string, unknown>;
  status?: { conditions?: { reason?: string }[] };
}

const namespaces = ["default", "other", "kube-system", "kube-flannel"];
const podsPath = (namespace: string) => `/api/v1/namespaces/${namespace}/pods`;
const hookOf = ({ metadata }: Manifest) => metadata.annotations?.["helm.sh/hook"];
const isDaemon = ({ kind }: Manifest) => kind === "DaemonSet";

export async function createNamespaces(api: Api): Promise<void> {
  for (const name of ["other", "kube-flannel"]) await api("POST", "/api/v1/namespaces", { metadata: { name } });
}

export class Cluster {
  private readonly nodes: PlannedNode[];
  private readonly system: Manifest[];
  private made = 0;
  private present: Pod[] = [];

  constructor(
    private readonly api: Api,
    plan: Plan,
  ) {
    this.nodes = plan.nodesOf(plan.machines);
    this.system = systemPods(plan.spec, []).objects as Manifest[];
  }

  /** Replaces the Nodes. Once each has its system pods, the scheduler has seen them all. */
  async reset(): Promise<void> {
    for (const namespace of namespaces) await this.api("DELETE", `${podsPath(namespace)}?gracePeriodSeconds=0`);
    await this.api("DELETE", "/api/v1/nodes");
    for (const { machine, labels, most } of this.nodes) {
      const allocatable = { ...most, cpu: `${most.cpu}m` };
      await this.api("POST", "/api/v1/nodes", {
        metadata: { name: machine.slot, labels: Object.fromEntries(labels) },
        spec: { taints: machine.taints },
        status: { allocatable, capacity: allocatable },
      });
    }
    assert.ok(await this.schedule(this.podsOf(this.system.filter(isDaemon))), "The system pods fit.");
    this.present = [];
  }

  /** Whether every pod gets a node, with the scheduler left to itself. */
  install(objects: Manifest[], reversed = false): Promise<boolean> {
    const lasting = [...this.system, ...objects].filter((one) => !hookOf(one) && !isDaemon(one));
    const pods = this.podsOf(reversed ? lasting.toReversed() : lasting);
    return this.attempt(objects, [pods, this.podsOf(objects.filter((one) => hookOf(one) === "post-install"))]);
  }

  /** The same, in a given order and with a preferred node for each pod. A preference lifts no filter. */
  steer(objects: Manifest[], placement: { name: string; node: string }[]): Promise<boolean> {
    const wanted = [...this.system, ...objects].filter(
      (one) => !isDaemon(one) && [undefined, "post-install"].includes(hookOf(one)),
    );
    if (placement.length !== this.podsOf(wanted).length) return Promise.resolve(false);
    const pods = placement.map(({ name, node }) => {
      const preference = { matchExpressions: [{ key: hostLabel, operator: "In", values: [node] }] };
      const preferred = [{ weight: 100, preference }];
      const pod = this.pod(wanted.find(({ metadata }) => metadata.name === name) as Manifest, {
        preferredDuringSchedulingIgnoredDuringExecution: preferred,
      });
      return { ...pod, spec: { ...pod.spec, schedulerName: steeredScheduler } };
    });
    return this.attempt(objects, [pods]);
  }

  private async attempt(objects: Manifest[], waves: Pod[][]): Promise<boolean> {
    const hooked = await this.schedule(this.podsOf(objects.filter((one) => hookOf(one) === "pre-install")));
    await this.clear();
    let placed = hooked;
    for (const wave of [this.podsOf(objects.filter(isDaemon)), ...waves]) placed &&= await this.schedule(wave);
    await this.clear();
    return placed;
  }

  /** Offers refused pods afresh until a round places none, so that no answer depends on the scheduler's back-off. */
  private async schedule(pods: Pod[]): Promise<boolean> {
    let waiting = pods;
    for (let round = 0; waiting.length > 0; round++) {
      for (const pod of waiting) await this.api("POST", podsPath(pod.metadata.namespace), pod);
      this.present.push(...waiting);
      const pending = await this.settle();
      if (round > 0 && pending.size === waiting.length) return false;
      waiting = waiting.filter(({ metadata }) => pending.has(metadata.name));
      await this.remove(waiting);
    }
    return true;
  }

  private async settle(): Promise<Set<string>> {
    const unbound = async () => {
      const { items } = await this.api<{ items: Pod[] }>("GET", "/api/v1/pods?fieldSelector=spec.nodeName=");
      assert.ok(items.every(({ status }) => status?.conditions?.some(({ reason }) => reason === "Unschedulable")));
      return new Set(items.map(({ metadata }) => metadata.name));
    };
    return eventually("the scheduler to try every pod", unbound);
  }

  private async remove(pods: Pod[]): Promise<void> {
    this.present = this.present.filter((pod) => !pods.includes(pod));
    await Promise.all(
      pods.map(({ metadata }) =>
        this.api("DELETE", `${podsPath(metadata.namespace)}/${metadata.name}?gracePeriodSeconds=0`),
      ),
    );
  }

  private clear(): Promise<void> {
    return this.remove(this.present);
  }

  private podsOf(objects: Manifest[]): Pod[] {
    return objects.flatMap((object) => {
      if (!isDaemon(object)) return Array.from({ length: object.spec.replicas ?? 1 }, () => this.pod(object));
      const rules = podSpec.parse(object.spec.template.spec);
      return this.nodes
        .filter((node) => matchesNode(rules, node) && !untoleratedTaint(rules, node))
        .map(({ machine }) => {
          const nodeSelectorTerms = [
            { matchFields: [{ key: "metadata.name", operator: "In", values: [machine.slot] }] },
          ];
          return this.pod(object, { requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms } });
        });
    });
  }

  private pod({ metadata: { name, namespace = "default" }, spec: { template } }: Manifest, nodeAffinity = {}): Pod {
    const {
      containers,
      initContainers = [],
      affinity = {},
    } = template.spec as { containers: object[]; initContainers?: object[]; affinity?: { nodeAffinity?: object } };
    const named = (list: object[], prefix: string) =>
      list.map((one, index) => ({ ...one, name: prefix + index, image: "none" }));
    return {
      metadata: { name: `${name}-${this.made++}`, namespace, labels: template.metadata.labels },
      spec: {
        ...template.spec,
        containers: named(containers, "main"),
        initContainers: named(initContainers, "init"),
        affinity: { ...affinity, nodeAffinity: { ...affinity.nodeAffinity, ...nodeAffinity } },
      },
    };
  }
}
