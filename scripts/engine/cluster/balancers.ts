// Waits for the load balancers, which AWS may take minutes to point at a new target.
import type { Duplex } from "node:stream";
import { apiPort } from "../../../components/model/api-port";
import type { WantedNode } from "../../../components/model/step-inputs";
import { all, reason, Refusal } from "../../remote/errors";
import type { Io } from "../../remote/io";
import { Kubernetes } from "../../remote/kubernetes";
import { say } from "../../remote/log";
import { waitFor } from "../../remote/retry";
import { type ClusterConnection, sshSeconds } from "../connection";

type Named = Pick<WantedNode, "name">;

const seconds = 600;

const targetAdvice =
  "Look at its targets' health. `pulumi refresh --target '**TargetGroupAttachment::**'` and `pulumi up` put back a missing one.";

// With no healthy target a load balancer tries them all, so one good answer proves little.
const answersInARow = 10;

async function awaitBalancer(api: Kubernetes, host: string, nodes: Named[], name = host): Promise<void> {
  const unseen = new Set(nodes.map(({ name }) => name));
  await waitFor(
    api.clock,
    (why) => `waiting for ${host}: ${why}`,
    seconds,
    async () => {
      for (let count = 0; count < answersInARow; count++) {
        // Each API server's certificate has its own Node's name.
        for (const san of (await api.identify(host, name)).sans) unseen.delete(san);
      }
      if (unseen.size > 0) throw new Error(`nothing is forwarded to ${[...unseen].join(", ")}`);
    },
  ).catch((error: unknown) => {
    if (error instanceof Refusal) throw error;
    throw new Refusal(
      `The load balancer ${host} is not in service after ${seconds} s: ${reason(error)}. ${targetAdvice}`,
    );
  });
}

/** Until the internal one leads to this cluster alone, and to each of `nodes`. */
export async function awaitInternal(cluster: ClusterConnection, nodes: Named[] = []): Promise<void> {
  say("waiting for the internal load balancer");
  const { internal } = cluster.access.hosts;
  await awaitBalancer(cluster.api, internal, nodes);
}

/** The same for the one that users reach, from where Pulumi runs. */
export async function awaitPublic(
  { io, access: { hosts, admin } }: ClusterConnection,
  clusterUid: string,
  nodes: Named[] = [],
): Promise<void> {
  say(`waiting for ${hosts.public === hosts.internal ? "the way to the internal" : "the public"} load balancer`);
  // Halfway through the nodes, some certificates lack the name of a new load balancer.
  const name = nodes.length > 0 ? hosts.internal : hosts.public;
  await awaitBalancer(new Kubernetes(io, [], admin, clusterUid), hosts.public, nodes, name);
}

/** Until both lead to each of `nodes`. */
export async function awaitInService(cluster: ClusterConnection, clusterUid: string, nodes: Named[]): Promise<void> {
  await all([awaitInternal(cluster, nodes), awaitPublic(cluster, clusterUid, nodes)]);
}

/** A control plane may have restarted, and the next of the `members` must not until it is in service again. */
export async function awaitBack(
  cluster: ClusterConnection,
  clusterUid: string,
  node: Named,
  members: Named[],
): Promise<void> {
  if (members.length > 1) await awaitInService(cluster, clusterUid, [node]);
}

/**
 * Until both forward to the address that a control plane is about to advertise. Its old address is a target too, and
 * an answer does not show which was used. So this opens silent connections, and the machine says where they arrive.
 */
export async function awaitNewTargets(cluster: ClusterConnection, node: WantedNode): Promise<void> {
  const { hosts, controlPlanes } = cluster.access;
  const balancers: [string, Io][] = [
    [hosts.internal, cluster.jumpHost],
    [hosts.public, cluster.io],
  ];
  say(`${node.name}: waiting for the load balancers to reach ${node.advertiseIp}`);
  for (const [host, io] of balancers) {
    const arrives = async (): Promise<void> => {
      const open = async (): Promise<Duplex> => (await io.dial(host, apiPort)).on("error", () => undefined).resume();
      const calls = await Promise.allSettled(Array.from({ length: 6 * controlPlanes.length }, open));
      try {
        const input = { address: node.advertiseIp };
        const arrived = await cluster.on(node, sshSeconds.running, (shell) => shell.run("callers", input));
        if (!Number(arrived)) throw new Error(`nothing is forwarded to ${node.advertiseIp}`);
      } finally {
        for (const call of calls) if (call.status === "fulfilled") call.value.destroy();
      }
    };
    await waitFor(cluster.clock, (why) => `${node.name}: waiting for ${host}: ${why}`, seconds, arrives).catch(
      (error: unknown) => {
        const why = `the load balancer ${host} does not reach it after ${seconds} s: ${reason(error)}`;
        throw new Refusal(`${node.name} does not move, because ${why}. ${targetAdvice}`);
      },
    );
  }
}
