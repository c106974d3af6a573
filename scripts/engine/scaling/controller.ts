// What runs on each control plane of a cluster with scaling pools. All of it is safe to do twice, so there is no leader.
import { noBalancersLabel } from "../../../components/model/node-labels";
import { parseScalingName, poolLabel } from "../../../components/model/scaling-names";
import { reason } from "../../remote/errors";
import type { Kubernetes } from "../../remote/kubernetes";
import { isDead, type KubeNode, listNodes, nodePath } from "../cluster/node-status";
import { claimsOf, hasController, mustMove, type Pod, podsOn } from "../cluster/pods";
import { isTiedToNodes, localData, nodeNamed, type Volume } from "../retire/local-data";
import { type AutoScaling, type Group, type Instance, isEnding, isHeld } from "./auto-scaling";
import { awaitsMaintenance, maintenanceTaint, Watch } from "./healing";
import { holdsLocalData, localDataAnnotation, markedLabel, markNodes } from "./marks";
import { readStored, type Stored } from "./stored";

export const arrivalSeconds = 1;
const roundSeconds = 20;

const noScaleDown = "cluster-autoscaler.kubernetes.io/scale-down-disabled";

export class Controller {
  private readonly watch = new Watch();
  private lastRound = -Infinity;
  /** The new Nodes that the last look could not mark. */
  private strays = "";

  constructor(
    private readonly api: Kubernetes,
    private readonly aws: AutoScaling,
    private readonly log: (line: string) => void,
  ) {}

  /** To be called every `arrivalSeconds`. It never fails. */
  async tick(): Promise<void> {
    const due = this.api.clock.now() - this.lastRound >= roundSeconds * 1000;
    if (due) this.lastRound = this.api.clock.now();
    await (due ? this.round() : this.welcome()).catch((error: unknown) => this.log(reason(error)));
  }

  private async look(): Promise<{ pools: Stored["pools"]; groups: Group[]; instances: Instance[] }> {
    const [stored, groups] = await Promise.all([readStored(this.api.read), this.aws.groups()]);
    return { pools: stored?.pools ?? new Map(), groups, instances: groups.flatMap(({ instances }) => instances) };
  }

  private async welcome(): Promise<void> {
    const nodes = await listNodes(this.api, { labelSelector: `${poolLabel},!${markedLabel}` });
    // Each round tries those again, so that they cost no call of AWS every second.
    if (nodes.size === 0 || String([...nodes.keys()]) === this.strays) return;
    const { pools, instances } = await this.look();
    await markNodes(this.api, pools, instances, nodes);
    const known = new Set(instances.flatMap(({ name, pool }) => (pools.has(pool) ? name : [])));
    this.strays = String([...nodes.keys()].filter((name) => !known.has(name)));
  }

  private async round(): Promise<void> {
    // The Nodes first, so that none is newer than the list of instances.
    const nodes = await listNodes(this.api);
    const { pools, groups, instances } = await this.look();
    await markNodes(this.api, pools, instances, nodes);
    await this.deleteOrphans(instances, nodes);
    const kept = await this.keepLocalData(pools, instances, nodes);
    for (const instance of this.watch.overdue(instances, nodes, this.api.clock.now()))
      if (!kept.has(instance.name)) await this.replace(instance, "not Ready for too long");
    await this.maintain(groups, nodes, kept);
    // The termination handler cannot drain these, and would leave them waiting.
    for (const instance of instances.filter((one) => isHeld(one) && isDead(nodes.get(one.name))))
      await this.unlessDone(this.aws.release(instance));
  }

  private replace(instance: Instance, why: string): Promise<void> {
    this.log(`${instance.name}: ${why}, so it is replaced`);
    return this.unlessDone(this.aws.replace(instance));
  }

  /** AWS gives days of notice, so a machine goes when it is empty. In a full group, only its successor gives the pods room. */
  private async maintain(groups: Group[], nodes: Map<string, KubeNode>, kept: Set<string>): Promise<void> {
    let oneIsGoing = groups.some(({ instances }) => instances.some(isEnding));
    for (const { instances, desired, max } of groups) {
      for (const instance of instances.filter((one) => !isEnding(one))) {
        const node = nodes.get(instance.name);
        if (!node || !awaitsMaintenance(node)) continue;
        const empty = !(await podsOn(this.api, instance.name)).some(mustMove);
        if (kept.has(instance.name)) {
          if (empty) await this.reopen(node);
        } else if (empty || (desired >= max && !oneIsGoing)) {
          oneIsGoing = true;
          await this.replace(instance, "due for maintenance");
        }
      }
    }
  }

  private reopen({ metadata, spec }: KubeNode): Promise<void> {
    this.log(`${metadata.name}: due for maintenance, and opened again because it holds a local volume`);
    return this.api.patch(nodePath(metadata.name), {
      metadata: { resourceVersion: metadata.resourceVersion, labels: { [noBalancersLabel]: null } },
      spec: { unschedulable: null, taints: spec.taints?.filter(({ key }) => key !== maintenanceTaint) },
    });
  }

  /** Another control plane may have been quicker. */
  private unlessDone(work: Promise<void>): Promise<void> {
    return work.catch((error: unknown) => this.log(reason(error)));
  }

  private async deleteOrphans(instances: Instance[], nodes: Map<string, KubeNode>): Promise<void> {
    const present = new Set(instances.map(({ name }) => name));
    for (const [name, node] of nodes) {
      if (!parseScalingName(name) || present.has(name) || !isDead(node)) continue;
      this.log(`${name}: its machine is gone, so its Node is deleted`);
      await this.api.delete(nodePath(name));
    }
  }

  /** Gives the machines that hold the only copy of a volume, which the autoscaler is told to leave alone too. */
  private async keepLocalData(
    pools: Stored["pools"],
    instances: Instance[],
    nodes: Map<string, KubeNode>,
  ): Promise<Set<string>> {
    const volumes = (await this.api.list<Volume>("/api/v1/persistentvolumes")).filter(isTiedToNodes);
    // Only its pods say where a volume is that names no Node.
    const pods = volumes.some(({ spec }) => !spec.nodeAffinity) ? await this.api.list<Pod>("/api/v1/pods") : [];
    const claiming = pods.filter((pod) => claimsOf(pod).length > 0 && hasController(pod));
    const kept = new Set<string>();
    for (const { name, pool } of instances) {
      const [node, own] = [nodes.get(name), claiming.filter(({ spec }) => spec.nodeName === name)];
      const keeps =
        !pools.get(pool)?.discardLocalData && localData(node ?? nodeNamed(name), own, volumes, []).length > 0;
      if (keeps) kept.add(name);
      if (!node || keeps === holdsLocalData(node)) continue;
      const mark = keeps ? "true" : null;
      await this.api.patch(nodePath(name), {
        metadata: { annotations: { [noScaleDown]: mark, [localDataAnnotation]: mark } },
      });
    }
    return kept;
  }
}
