// The scaling pools as Kubernetes and AWS show them, with what is due for each.
import { parseScalingName } from "../../../components/model/scaling-names";
import type { RetireInput, ScalingPool } from "../../../components/model/step-inputs";
import { retry } from "../../remote/retry";
import { isDead, type KubeNode, listNodes } from "../cluster/node-status";
import { type ClusterConnection, sshSeconds } from "../connection";
import type { Ledger } from "../ledger";
import { AccessDenied, AutoScaling, type Group, type Instance, isEnding } from "./auto-scaling";
import { assess, type Roll } from "./roll";
import { readStored, type Sizes, type Stored } from "./stored";

/** IAM takes a while to know new rights, and Auto Scaling to list a new group. */
export const awsSeconds = 90;

export interface ScalingState extends Stored {
  instances: Instance[];
  nodes: Map<string, KubeNode>;
  /** For each wanted pool, and each that is to go. */
  due: Roll[];
}

export class ScalingObserver {
  readonly aws: AutoScaling;
  /** The ids that AWS has agreed to terminate. It may list them as in service for a moment longer. */
  readonly terminated = new Set<string>();

  constructor(
    private readonly cluster: ClusterConnection,
    private readonly ledger: Ledger,
    private readonly input: RetireInput,
  ) {
    this.aws = new AutoScaling(
      async (query) => (await cluster.jumpHost.open(sshSeconds.running)).run("aws-query", query),
      input.scaling,
    );
  }

  async look(): Promise<ScalingState> {
    const { api } = this.cluster;
    // The Nodes first, so that none is newer than the list of instances.
    const [nodes, stored] = await Promise.all([listNodes(api), readStored(api.read)]);
    const { pools = new Map(), rolls = new Map() } = stored ?? {};
    const groups = await retry(api.clock, awsSeconds, () => this.groups(nodes));
    const wanted = new Map<string, ScalingPool>(this.input.scaling.pools.map((pool) => [pool.name, pool]));
    const names = new Set<string>([...wanted.keys(), ...groups.map(({ pool }) => pool), ...rolls.keys()]);
    const due = [...names].map((name) => {
      const own = groups.filter(({ pool }) => pool === name);
      const slots = this.leavingSlots(name, nodes);
      return assess({ name, nodes, slots, groups: own, wanted: wanted.get(name), sizes: rolls.get(name) });
    });
    return { pools, rolls, nodes, due, instances: groups.flatMap(({ instances }) => instances) };
  }

  private leavingSlots(pool: string, nodes: Map<string, KubeNode>): Sizes {
    const staying = new Set(this.input.workers.map(({ name }) => name));
    const sizes: Sizes = {};
    for (const [name, entry] of this.ledger.ofRole("worker")) {
      if (entry.pool !== pool || staying.has(name)) continue;
      const zone = nodes.get(name)?.metadata.labels?.["topology.kubernetes.io/zone"] ?? "";
      sizes[zone] = (sizes[zone] ?? 0) + 1;
    }
    return sizes;
  }

  private async groups(nodes: Map<string, KubeNode>): Promise<Group[]> {
    const { pools } = this.input.scaling;
    // Pulumi takes the right away after the last group, and a restored snapshot may still speak of pools.
    const noneLeft = pools.length === 0 && [...nodes].every(([name, node]) => !parseScalingName(name) || isDead(node));
    const groups = await this.aws
      .groups()
      .catch((error: unknown) => (error instanceof AccessDenied && noneLeft ? [] : Promise.reject(error)));
    for (const instance of groups.flatMap(({ instances }) => instances))
      if (this.terminated.has(instance.id) && !isEnding(instance)) instance.state = "Terminating";
    const missing = pools.flatMap((pool) => pool.groups).find(({ name }) => !groups.some((one) => one.name === name));
    if (!missing) return groups;
    throw new Error(`AWS has no group ${missing.name}. Run \`pulumi up --refresh\`, which makes it again.`);
  }
}
