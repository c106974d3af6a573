// Waits for the load balancers, which AWS may take minutes to point at a new target.
import type { Duplex } from "node:stream";
import type { Access, WantedNode } from "../../components/kubeadm/step-inputs";
import { apiPort } from "../../components/spec/firewall";
import { type Dial, dialDirectly, type Reply } from "../remote/https";
import { Kubernetes } from "../remote/kubernetes";
import { say } from "../remote/log";
import { all, reason, Refusal, waitFor } from "../remote/retry";
import { type Link, patience } from "./link";

type Named = Pick<WantedNode, "name">;

const seconds = 600;

const targetAdvice = "Look at its targets' health; `pulumi refresh` and `pulumi up` put back a missing one.";

// With no healthy target a load balancer tries them all, so one good answer proves little.
const answersInARow = 10;

async function awaitBalancer(identify: () => Promise<Reply>, host: string, nodes: Named[]): Promise<void> {
  const unseen = new Set(nodes.map(({ name }) => name));
  await waitFor(
    (why) => `waiting for ${host}: ${why}`,
    seconds,
    async () => {
      for (let count = 0; count < answersInARow; count++) {
        // Each API server's certificate has its own Node's name.
        for (const san of (await identify()).sans) unseen.delete(san);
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
export async function awaitInternal(link: Link, nodes: Named[] = []): Promise<void> {
  say("waiting for the internal load balancer");
  const { internal } = link.access.hosts;
  await awaitBalancer(() => link.api.identify(internal), internal, nodes);
}

/** The same for the one that users reach, from where Pulumi runs. */
export async function awaitPublic({ hosts, admin }: Access, clusterUid: string, nodes: Named[] = []): Promise<void> {
  say(`waiting for ${hosts.public === hosts.internal ? "the way to the internal" : "the public"} load balancer`);
  // Halfway through the nodes, some certificates lack the name of a new load balancer.
  const name = nodes.length > 0 ? hosts.internal : hosts.public;
  const api = new Kubernetes((_, port) => dialDirectly(hosts.public, port), [name], admin, clusterUid);
  await awaitBalancer(() => api.identify(name), hosts.public, nodes);
}

/** Until both lead to each of `nodes`. */
export async function awaitInService(link: Link, clusterUid: string, nodes: Named[]): Promise<void> {
  await all([awaitInternal(link, nodes), awaitPublic(link.access, clusterUid, nodes)]);
}

/**
 * Until both forward to the address that a control plane is about to advertise. Its old address is a target too, and
 * an answer does not show which was used. So this opens silent connections, and the machine says where they arrive.
 */
export async function awaitNewTargets(link: Link, node: WantedNode): Promise<void> {
  const { hosts, controlPlanes } = link.access;
  const ways: [string, Dial][] = [
    [hosts.internal, link.dial],
    [hosts.public, dialDirectly],
  ];
  say(`${node.name}: waiting for the load balancers to reach ${node.advertiseIp}`);
  for (const [host, dial] of ways) {
    const arrives = async (): Promise<void> => {
      const open = async (): Promise<Duplex> => (await dial(host, apiPort)).on("error", () => undefined).resume();
      const calls = await Promise.allSettled(Array.from({ length: 6 * controlPlanes.length }, open));
      try {
        const input = { address: node.advertiseIp };
        const arrived = await link.on(node, patience.running, (shell) => shell.run("callers", input));
        if (!Number(arrived)) throw new Error(`nothing is forwarded to ${node.advertiseIp}`);
      } finally {
        for (const call of calls) if (call.status === "fulfilled") call.value.destroy();
      }
    };
    await waitFor((why) => `${node.name}: waiting for ${host}: ${why}`, seconds, arrives).catch((error: unknown) => {
      const why = `the load balancer ${host} does not reach it after ${seconds} s: ${reason(error)}`;
      throw new Refusal(`${node.name} does not move, because ${why}. ${targetAdvice}`);
    });
  }
}
