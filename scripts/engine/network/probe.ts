// Shows that a new pod gets an address, reaches pods on other nodes, and resolves and reaches a new Service.
import { randomUUID } from "node:crypto";
import { parseNodeName, poolOfNode } from "../../../components/model/machine-names";
import type { ProbeOrder, ProbeResult } from "../../../components/model/node-scripts";
import { parseScalingName, poolLabel } from "../../../components/model/scaling-names";
import { reason, Unreachable, WrongHostKey } from "../../remote/errors";
import { type Kubernetes, type Metadata, systemPath } from "../../remote/kubernetes";
import { type KubeNode, listNodes, readiness } from "../cluster/node-status";
import { faultOf, isReadyPod, type Pod } from "../cluster/pods";
import { takesPods } from "../scaling/marks";
import { broken } from "./links";
import { probeLabel, probePod, probePort, probeSeconds, probeService } from "./probe-objects";

const [pods, services] = [`${systemPath}/pods`, `${systemPath}/services`];
const maxPools = 5;

/** Full Nodes are found one at a time, and a large pool must not use up the time. */
const triesPerPool = 3;

interface Service {
  metadata: Metadata;
  spec: { clusterIP: string };
}

interface PlacedPod {
  node: string;
  address: string;
}

const isOutOfReach = (error: unknown): boolean => error instanceof Unreachable || error instanceof WrongHostKey;

function valueOf<Value>(result: PromiseSettledResult<Value>): Value {
  if (result.status === "rejected") throw result.reason;
  return result.value;
}

/** Those of `machines` whose Nodes are Ready: the newest first, as the least proven. */
export async function liveNodes(api: Kubernetes, machines: string[]): Promise<KubeNode[]> {
  const nodes = await listNodes(api);
  const made = ({ metadata }: KubeNode): string => metadata.creationTimestamp ?? "";
  return machines
    .flatMap((name) => nodes.get(name) ?? [])
    .filter((node) => readiness(node).status === "True")
    .sort((a, b) => made(b).localeCompare(made(a)));
}

/** The newest Node of each of these scaling pools that takes pods. No step logs in there, so its test pod is only called. */
export async function scalingSamples(api: Kubernetes, pools: string[]): Promise<string[]> {
  if (pools.length === 0) return [];
  const nodes = await listNodes(api, { labelSelector: poolLabel });
  const open = [...nodes].flatMap(([name, node]) => (takesPods(node) && !node.spec.unschedulable ? name : []));
  const newestFirst = (await liveNodes(api, open)).map(({ metadata }) => metadata.name);
  return pools.flatMap((pool) => newestFirst.find((name) => poolOfNode(name) === pool) ?? []);
}

const isControlPlane = (name: string): boolean => parseNodeName(name)?.role === "control-plane";

/** A Node for each test pod: the first of each pool, and at least two. A Node that is alone gets both. */
export function placePods(candidates: string[]): string[] {
  const firsts = new Map(candidates.toReversed().map((name) => [poolOfNode(name), name]));
  const chosen = candidates
    .filter((name) => firsts.get(poolOfNode(name)) === name)
    .filter((name, index) => index < maxPools || isControlPlane(name));
  return chosen.length > 1 ? chosen : [...candidates, ...candidates].slice(0, 2);
}

export class Probe {
  private readonly name = `kubeadm-aws-probe-${randomUUID().slice(0, 8)}`;
  private image?: string;
  /** The Nodes whose kubelets have turned a test pod away. */
  private readonly full = new Set<string>();
  private readonly made = new Set<string>();

  constructor(
    private readonly api: Kubernetes,
    /** Runs probe.sh on a machine. */
    private readonly run: (machine: string, order: ProbeOrder) => Promise<string>,
  ) {}

  /** Says what it has shown, or throws the first link that does not work yet. Its objects stay for the next attempt. */
  async attempt(live: KubeNode[]): Promise<string> {
    const withRoom = live.map(({ metadata }) => metadata.name).filter((name) => this.mayHaveRoom(name));
    if (live.length === 0) throw broken.noNode();
    if (withRoom.every((name) => parseScalingName(name)))
      return "Pods, Services and DNS were not tested: each Node that was tried is full.";
    const nodes = placePods(withRoom);
    // A control plane has pulled it already.
    const slots = nodes.filter((name) => !parseScalingName(name));
    const asked = [...live.map(({ metadata }) => metadata.name).filter(isControlPlane), ...slots];
    const image = (this.image ??= await this.findImage(asked));
    const service = await this.ensure<Service>(services, this.name, probeService(this.name));
    const started = await Promise.allSettled(nodes.map((node, index) => this.start(node, index, image, service)));
    const placed = started.map(valueOf);
    // Calling takes SSH, which a worker should not need unless it is the newest machine.
    const callers = placed.filter(
      ({ node }, index) => (node === slots[0] && index === nodes.indexOf(node)) || isControlPlane(node),
    );
    const calls = await Promise.allSettled(callers.map((pod) => this.call(pod, placed, service)));
    // A machine that SSH does not reach still shows that its pod can be called.
    const made = calls.filter((call) => call.status === "fulfilled" || !isOutOfReach(call.reason));
    (made.length > 0 ? made : calls).forEach(valueOf);
    return `New pods on ${[...new Set(nodes)].join(", ")} reach each other, and resolve and reach a new Service.`;
  }

  /** Also what a killed test has left, whose pods go with its Service. */
  async remove(): Promise<void> {
    const { api } = this;
    // At once, since a dead Node would never confirm it.
    await Promise.all([...this.made].map((path) => api.delete(`${path}?gracePeriodSeconds=0`)));
    for (const { metadata } of await api.list<Service>(services, { labelSelector: probeLabel })) {
      const age = api.clock.now() - Date.parse(metadata.creationTimestamp ?? "");
      if (age > probeSeconds * 1000) await api.delete(`${services}/${metadata.name}`);
    }
  }

  private mayHaveRoom(name: string): boolean {
    const fullInPool = [...this.full].filter((other) => poolOfNode(other) === poolOfNode(name));
    return !this.full.has(name) && fullInPool.length < triesPerPool;
  }

  private async findImage([machine = "", ...others]: string[]): Promise<string> {
    return this.run(machine, { action: "image" }).catch((error: unknown) =>
      others.length > 0 && isOutOfReach(error) ? this.findImage(others) : Promise.reject(error),
    );
  }

  private async call(own: PlacedPod, placed: PlacedPod[], { spec: { clusterIP } }: Service): Promise<void> {
    const peers = placed.filter((pod) => pod !== own);
    const addresses = [...peers.map(({ address }) => address), clusterIP];
    const order = { action: "call", from: own.address, addresses, port: probePort, name: this.name } as const;
    const { reached, resolved } = JSON.parse(await this.run(own.node, order)) as ProbeResult;
    const silent = peers.filter(({ address }) => !reached.includes(address)).map(({ node }) => node);
    if (silent.length > 0) throw broken.peer(own.node, silent);
    if (!reached.includes(clusterIP)) throw broken.service(own.node);
    if (resolved !== clusterIP) throw broken.dns(own.node);
  }

  private async ensure<Kind>(collection: string, name: string, object: object): Promise<Kind> {
    const path = `${collection}/${name}`;
    const present = await this.api.get<Kind>(path);
    if (present) return present;
    this.made.add(path);
    await this.api.create(collection, object).catch((error: unknown) => Promise.reject(broken.refused(reason(error))));
    const made = await this.api.get<Kind>(path);
    if (!made) throw broken.refused("it was deleted at once");
    return made;
  }

  /** Throws until it runs. */
  private async start(node: string, index: number, image: string, { metadata }: Service): Promise<PlacedPod> {
    const name = `${this.name}-${index}-${node}`;
    const pod = await this.ensure<Pod>(pods, name, probePod(name, node, image, metadata));
    const { phase, reason: cause, podIP } = pod.status;
    // It restarts whatever happens, so only its kubelet can fail it: for want of room, memory or disk.
    if (phase === "Failed") this.full.add(node);
    if (podIP && isReadyPod(pod)) return { node, address: podIP };
    const fault = faultOf(pod) ?? cause;
    throw fault || podIP ? broken.notStarted(node, fault ?? "it is not ready") : broken.noAddress(node);
  }
}
