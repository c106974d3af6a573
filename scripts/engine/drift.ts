// What the API shows to have changed since the last `up`. The preview and `status` both ask, and the steps mend it.
import { apiPort } from "../../components/model/api-port";
import { parseNodeName } from "../../components/model/machine-names";
import { parseScalingName, poolLabel } from "../../components/model/scaling-names";
import type { Drift, LookInput } from "../../components/model/step-inputs";
import type { Io } from "../remote/io";
import { type Reader, readerOf } from "../remote/replies";
import { evictedPods } from "./cluster/evictions";
import { enforcerDrift } from "./cluster/network-policy";
import { isDead, type KubeNode, noNode, outageOf } from "./cluster/node-status";
import { marksDigest } from "./cluster/nodes";
import { ownObjectDrift } from "./cluster/own-objects";
import { bypassedWebhooks } from "./cluster/webhooks";
import { ledgerName, ledgerPath, type StoredLedger } from "./ledger";
import { type Entry, parseEntry } from "./ledger-entry";
import { isOwnNode, unrecordedAddress } from "./ledger-repair";
import { needsNodeSetup } from "./machines/differences";
import { type ClusterState, observe, staticPod } from "./observe";
import { scalingDrift } from "./scaling/install";
import { podIdentityDrift } from "./system/pod-identity";

/** A pull request's preview has no route to the API, and should not wait long to find that out. */
const routeSeconds = 4;

/** `state` must come first, since the ledger lists a machine before its Node appears. */
export async function findDrift(
  read: Reader,
  state: ClusterState,
  { networkPolicy, scaling, podIdentity }: Pick<LookInput, "networkPolicy" | "scaling" | "podIdentity">,
): Promise<Drift> {
  const [ledger, objects, enforcer, programs, roles, webhooks] = await Promise.all([
    read<StoredLedger>(ledgerPath),
    ownObjectDrift(read),
    networkPolicy ? enforcerDrift(read) : [],
    scaling ? scalingDrift(read) : leftoverNodes(state),
    podIdentity ? podIdentityDrift(read) : [],
    bypassedWebhooks(read),
  ]);
  const machines = Object.entries(ledger?.data ?? {}).flatMap(([name, json]) => {
    const [entry, node] = [parseEntry(json), state.nodes.get(name)];
    // An `up` that has not finished joining a machine runs that step again in any case.
    return entry && entry.state !== "joining" ? { name, entry, node } : [];
  });
  const mendable = [
    ...ledgerDamage(ledger, [...state.nodes.values()].filter(isOwnNode)),
    ...objects,
    ...enforcer,
    ...programs,
    ...roles,
    ...webhooks.map((name) => `An \`up\` that did not finish has left the webhook ${name} bypassed for repairs.`),
    ...machines.flatMap(({ name, entry }) => machineDrift(name, entry, state)),
  ];
  const dead = machines.filter(({ entry, node }) => (node ? isDead(node) : entry.down === noNode));
  return { mendable, dead: dead.map(({ name }) => name) };
}

/** A machine can register just before its group is deleted, and the controller that would tidy up is gone by then. */
function leftoverNodes({ nodes }: ClusterState): string[] {
  return [...nodes]
    .filter(([name, node]) => parseScalingName(name) && node.metadata.labels?.[poolLabel] && isDead(node))
    .map(([name]) => `${name} is a dead Node of a scaling pool that nothing looks after.`);
}

function machineDrift(name: string, entry: Entry, state: ClusterState): string[] {
  const node = state.nodes.get(name);
  if (!node) return entry.down === noNode ? [] : [`${name} has no Node.`];
  const marks = marksDigest({ labels: node.metadata.labels, taints: node.spec.taints }, entry);
  const crashes = (component: string): boolean =>
    staticPod(state, component, name)?.status.containerStatuses?.[0]?.state?.waiting?.reason === "CrashLoopBackOff";
  const runs = !isDead(node);
  return [
    entry.marks !== undefined && entry.marks !== marks && `${name} has lost a label or a taint that the stack set.`,
    runs && unrecordedAddress(node, entry) !== undefined && `${name} is not at the address that the stack gave it.`,
    runs && entry.behind && `${name} missed a change while it was down.`,
    runs && needsNodeSetup(node, entry) && `${name} has a new Node, which is not set up yet.`,
    runs &&
      ["etcd", "etcd-events"].some(crashes) &&
      `An etcd on ${name} keeps ending, as a member does that was removed. If it goes on, raise its slot's generation.`,
    // The API cannot tell that from a dead machine, so the steps ask etcd, once for each outage.
    !runs &&
      entry.role === "control-plane" &&
      entry.down !== outageOf(node) &&
      `${name} has fallen silent, as a member does that was removed from etcd.`,
  ].filter((line) => typeof line === "string");
}

function ledgerDamage(ledger: StoredLedger | undefined, nodes: KubeNode[]): string[] {
  const title = `The ledger, ConfigMap kube-system/${ledgerName},`;
  if (!ledger) return [`${title} is gone.`];
  const data = ledger.data ?? {};
  const wrong = [
    ...nodes.map(({ metadata }) => metadata.name).filter((name) => !Object.hasOwn(data, name)),
    ...Object.entries(data).flatMap(([name, json]) => {
      const place = parseNodeName(name);
      return place && parseEntry(json)?.role === place.role ? [] : name;
    }),
  ];
  return wrong.length > 0 ? [`${title} is wrong about ${wrong.join(", ")}.`] : [];
}

/** Prints the drift as JSON, or nothing if the API does not answer. */
export async function look(io: Io, { host, admin, evicting = {}, ...installed }: LookInput): Promise<string> {
  const read = readerOf(io, { address: host, port: apiPort, credentials: admin });
  try {
    if (!(await Promise.race([read("/version"), io.clock.pause(routeSeconds)]))) return "";
    const state = await observe(read);
    const [drift, evicted] = await Promise.all([findDrift(read, state, installed), evictedPods(read, state, evicting)]);
    return JSON.stringify({ ...drift, ...(evicted.length > 0 && { evicted }) } satisfies Drift);
  } catch {
    return "";
  }
}
