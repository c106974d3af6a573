// Looks at a cluster through any control plane that answers. It judges nothing, and leaves nothing behind.
import { X509Certificate } from "node:crypto";
import { apiPort } from "../../../components/model/api-port";
import { healthPath } from "../../../components/model/health";
import { etcdPorts, eventsPorts } from "../../../components/model/kubeadm/cluster-configuration";
import { pendingPodsPath, type Pod, reasonOf } from "../../../components/model/pending-pods";
import type { Drift } from "../../../components/model/step-inputs";
import { internalIp, readiness } from "../../engine/cluster/node-status";
import { versionOf } from "../../engine/cluster/nodes";
import { findDrift } from "../../engine/drift";
import { observe as observeApi } from "../../engine/observe";
import { reason } from "../../remote/errors";
import type { Etcd } from "../../remote/etcd";
import type { Io, Reply } from "../../remote/io";
import { Kubernetes } from "../../remote/kubernetes";
import { type Reader, readerOf } from "../../remote/replies";
import { listBackups } from "../backup";
import { etcdFrom, reach } from "../reach";
import type { StackCluster, StackMachine } from "../state";
import { type NetworkTest, testNetwork } from "./network";
import { type MachinePatches, observePatches } from "./patches";
import { observeScaling, type ScalingHealth } from "./scaling";

/** A part that is absent could not be seen, and `unseen` says why. */
export interface Observation {
  nodes?: { name: string; version?: string; ready: boolean; cordoned: boolean; address?: string }[];
  machines?: MachinePatches[];
  etcd?: Member[];
  eventsEtcd?: Member[];
  apiServers?: { name: string; trouble?: string; sans: string[] }[];
  certificates: { name: string; starts: string; expires: string }[];
  lastBackup?: { address: string; ageMinutes: number };
  pendingPods?: { name: string; ageMinutes: number; reason: string }[];
  drift?: Drift;
  scaling?: ScalingHealth;
  network?: NetworkTest;
  unseen: { ssh?: string; api?: string; backups?: string };
}

export interface Member {
  name: string;
  address: string;
  healthy: boolean;
  learner: boolean;
  leader?: boolean;
  bytes?: number;
  errors?: string[];
}

const minutesSince = (time: Date): number => Math.floor((Date.now() - time.getTime()) / 60_000);

function certificate(name: string, { from, to }: Reply["validity"]): Observation["certificates"][number] {
  return { name, starts: new Date(from).toISOString(), expires: new Date(to).toISOString() };
}

export async function observe(io: Io, cluster: StackCluster): Promise<Observation> {
  const { admin, etcdClient, backups } = cluster;
  const own = { "the kubeconfig": admin.cert, "the CA": admin.ca, "etcd's CA": etcdClient.ca };
  const certificates = Object.entries(own).flatMap(([name, pem]) => {
    const parsed = pem && new X509Certificate(pem);
    return parsed ? certificate(name, { from: parsed.validFrom, to: parsed.validTo }) : [];
  });
  const seen: Observation = { certificates, unseen: {} };
  const lookAtBucket = async (): Promise<void> => {
    const last = backups && (await listBackups(backups)).at(-1);
    if (last) seen.lastBackup = { address: last.address, ageMinutes: minutesSince(last.taken) };
  };
  await Promise.all([
    lookAtBucket().catch((error: unknown) => (seen.unseen.backups = reason(error))),
    lookInside(io, cluster, seen).catch(
      (error: unknown) => (seen.unseen.ssh = reason(error) || "The stack has none yet."),
    ),
  ]);
  return seen;
}

async function lookInside(outside: Io, cluster: StackCluster, seen: Observation): Promise<void> {
  const controlPlanes = cluster.machines.filter(({ controlPlane }) => controlPlane);
  const { shell } = await Promise.any(controlPlanes.map((machine) => reach(cluster, machine, outside)));
  const { io } = shell;
  const addresses = controlPlanes.map(({ privateIp }) => privateIp);
  const api = new Kubernetes(io, addresses, cluster.admin, undefined, 0);
  const [main, events, servers] = await Promise.all([
    members(etcdFrom(io, cluster, etcdPorts)),
    members(etcdFrom(io, cluster, eventsPorts)),
    Promise.all(controlPlanes.map((machine) => apiServer(api, machine))),
  ]);
  seen.etcd = main;
  if (events.length > 0) seen.eventsEtcd = events;
  seen.apiServers = servers.map(({ name, trouble, sans }) => ({ name, trouble, sans }));
  seen.certificates.push(...servers.flatMap(({ name, validity }) => (validity ? certificate(name, validity) : [])));
  const serving = controlPlanes.find((_, index) => !servers[index]?.trouble);
  const read = serving && readerOf(io, { address: serving.privateIp, port: apiPort, credentials: cluster.admin });
  if (read) await objects(read, seen, cluster).catch((error: unknown) => (seen.unseen.api = reason(error)));
  else seen.unseen.api = "No API server is ready.";
  const ready = seen.nodes?.filter((node) => node.ready).map(({ name }) => name) ?? [];
  if (ready.length === 0) return;
  seen.network = await testNetwork(outside, cluster, api);
  const own = cluster.machines.map(({ name }) => name).filter((name) => ready.includes(name));
  seen.machines = await observePatches(outside, cluster, own);
}

async function members(etcd: Etcd): Promise<Member[]> {
  const describe = (await etcd.observeOnce()).map(async (member) => {
    const { name, address, healthy, learner } = member;
    return { name: name || address, address, healthy, learner, ...(await etcd.status(member).catch(() => undefined)) };
  });
  return (await Promise.all(describe)).sort((a, b) => a.name.localeCompare(b.name));
}

async function apiServer(
  api: Kubernetes,
  { name, privateIp }: StackMachine,
): Promise<{ name: string; trouble?: string; sans: string[]; validity?: Reply["validity"] }> {
  try {
    const { status, sans, validity } = await api.callAt(privateIp, "GET", healthPath("readyz"));
    return { name, sans, validity, trouble: status === 200 ? undefined : `/readyz answers ${status}` };
  } catch (error) {
    return { name, sans: [], trouble: reason(error) };
  }
}

/** One attempt each, since someone is waiting. */
async function objects(read: Reader, seen: Observation, { networkPolicy, outputs }: StackCluster): Promise<void> {
  const state = await observeApi(read);
  seen.nodes = [...state.nodes.values()].map((node) => ({
    name: node.metadata.name,
    version: versionOf(node),
    ready: readiness(node).status === "True",
    cordoned: node.spec.unschedulable ?? false,
    address: internalIp(node),
  }));
  seen.pendingPods = (await read<{ items: Pod[] }>(pendingPodsPath))?.items.map(({ metadata, status }) => ({
    name: `${metadata.namespace}/${metadata.name}`,
    ageMinutes: minutesSince(new Date(metadata.creationTimestamp ?? 0)),
    reason: reasonOf(status),
  }));
  const scaling = Object.keys(outputs.pools ?? {}).length > 0;
  seen.drift = await findDrift(read, state, {
    networkPolicy,
    scaling,
    podIdentity: outputs.serviceAccountIssuer !== undefined,
  });
  if (scaling) seen.scaling = await observeScaling(read, state);
}
