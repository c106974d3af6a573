// Which machines of scaling pools are replaced without anyone asking. When in doubt, none is.
import { poolOfNode } from "../../../components/model/machine-names";
import { type KubeNode, readiness } from "../cluster/node-status";
import type { Instance } from "./auto-scaling";

/** Time enough for a reboot. */
export const sickSeconds = 300;

/** Time enough to boot and join, as cluster-autoscaler allows too. */
const joinSeconds = 900;

/** A gap this long between two looks is an outage, and not one failed call. */
const breakSeconds = 90;

const isSick = (node: KubeNode): boolean => readiness(node).status !== "True";

/** If so, the cause is unlikely to be in the machines, and new ones would fare no better. One alone is never most. */
export function mostAreSick(nodes: KubeNode[]): boolean {
  const workers = nodes.filter(({ metadata }) => (poolOfNode(metadata.name) ?? "control-plane") !== "control-plane");
  return workers.filter(isSick).length > Math.max(1, workers.length / 2);
}

/** The termination handler drains a Node that is due for maintenance, and would leave it cordoned for good. */
export const maintenanceTaint = "aws-node-termination-handler/scheduled-maintenance";

export const awaitsMaintenance = (node: KubeNode): boolean =>
  node.spec.taints?.some(({ key }) => key === maintenanceTaint) ?? false;

/** Goes by what it has seen itself without a break, since a Node's own times run on through an outage of the API. */
export class Watch {
  private since = new Map<string, number>();
  private lastLook = 0;

  /** Gives the instances that have been without a Ready Node for too long. `now` is in milliseconds. */
  overdue(instances: Instance[], nodes: Map<string, KubeNode>, now: number): Instance[] {
    if (now - this.lastLook > breakSeconds * 1000 || mostAreSick([...nodes.values()])) this.since.clear();
    this.lastLook = now;
    const troubled = instances.flatMap((instance) => {
      const node = nodes.get(instance.name);
      if (instance.state !== "InService" || (node && !isSick(node))) return [];
      // A Node that appears starts its own time.
      const key = `${instance.id} ${node?.metadata.uid}`;
      return { instance, key, start: this.since.get(key) ?? now, seconds: node ? sickSeconds : joinSeconds };
    });
    this.since = new Map(troubled.map(({ key, start }) => [key, start]));
    return troubled.filter(({ start, seconds }) => now - start >= seconds * 1000).map(({ instance }) => instance);
  }
}
