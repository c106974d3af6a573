// A cluster as the stack's resources describe it. Unlike the outputs, they are there after an `up` that failed.
import { generationName } from "../../components/model/key-generations";
import { bastionSlot } from "../../components/model/machines";
import type { ControlPlaneInput, Credentials } from "../../components/model/step-inputs";
import { clusterTag, userTag } from "../../components/model/tags";
import type { OutputValues } from "../../components/types";
import { deploymentOf, type Resource } from "./deployment";

export interface StackMachine {
  name: string;
  slot: string;
  instanceId: string;
  controlPlane: boolean;
  /** For SSH. After a stop and start, the outputs may know a newer one than the instance's resource does, or the reverse. */
  addresses: string[];
  /** Whether those are reached through a bastion. */
  behindBastion: boolean;
  privateIp: string;
  user: string;
  /** The lasting one and, until a step has seen the machine use that, the one that it booted with. */
  hostKeys: string[];
}

export interface StackCluster {
  machines: StackMachine[];
  /** There are two while one is being replaced. */
  bastions: StackMachine[];
  /** After a rotation, several keys in a row. */
  sshPrivateKey: string;
  admin: Credentials;
  etcdClient: Credentials;
  backups?: { bucket: string; region: string; everyMinutes: number };
  etcdQuotaBytes: number;
  networkPolicy: boolean;
  /** As of the last `up` that had started the cluster and made every machine. */
  outputs: Partial<OutputValues>;
}

const nameOf = ({ urn }: Resource): string => urn.slice(urn.lastIndexOf("::") + 2);
const kindOf = ({ type }: Resource): string => type.slice(type.lastIndexOf(":") + 1);
const text = (found: Resource | undefined, key: string): string => String(found?.outputs[key] ?? "");

/** `wanted` is the Cluster's name, for a stack that has several. */
export function clusterIn(state: unknown, wanted?: string): StackCluster {
  const { resources } = deploymentOf(state);
  // An `up` that was refused leaves an empty one.
  const parents = new Set(resources.map(({ parent }) => parent));
  const clusters = resources.filter(({ type, urn }) => type === "kubeadm-aws:index:Cluster" && parents.has(urn));
  const [cluster, another] = clusters.filter((found) => wanted === undefined || nameOf(found) === wanted);
  if (clusters.length === 0) throw new Error("This stack has no cluster. Run `pulumi up` first.");
  if (!cluster || another)
    throw new Error(`Name one of the stack's clusters with --cluster: ${clusters.map(nameOf).join(", ")}.`);

  // Parents come before their children.
  const inside = new Set([cluster.urn]);
  const own = resources.filter(({ urn, parent = "" }) => inside.has(parent) && inside.add(urn));
  const current = new Map(
    own.filter((found) => !found.delete).map((found) => [`${kindOf(found)} ${nameOf(found)}`, found]),
  );
  const part = (kind: string, name: string): Resource | undefined => current.get(`${kind} ${nameOf(cluster)}-${name}`);
  const applied = JSON.parse(text(part("Command", "control-plane"), "stdin") || "{}") as Partial<ControlPlaneInput>;
  // Every control plane trusts the generation that this step last finished with, even while a rotation is half done.
  const ofKeys = (kind: string, name: string, generation = applied.keyring?.generation ?? 0): Resource | undefined =>
    current.get(`${kind} ${generationName(nameOf(cluster), generation)}-${name}`);
  const generations = Array.from({ length: 500 }, (_, number) => number).filter((n) => ofKeys("PrivateKey", "ssh", n));
  // A machine may have moved on to a later CA, and etcd shows no chain that leads back.
  const laterCas = (ca: string): string[] =>
    generations
      .filter((n) => n > (applied.keyring?.generation ?? 0))
      .map((n) => text(ofKeys("SelfSignedCert", ca, n), "certPem"));
  const client = (name: string, ca: string, stored?: Credentials): Credentials => ({
    ca: [applied.keyring ? stored?.ca : text(ofKeys("LocallySignedCert", name), "caCertPem"), ...laterCas(ca)].join(""),
    cert: text(ofKeys("LocallySignedCert", name), "certPem"),
    key: text(ofKeys("PrivateKey", name), "privateKeyPem"),
  });
  const admin = client("admin", "ca", applied.admin);
  const sshKeys = [...new Set([applied.keyring?.generation ?? 0, ...generations.toReversed()])].slice(0, 5);
  const published = resources.find(({ type }) => type === "pulumi:pulumi:Stack")?.outputs ?? {};
  // In a stack of format 1, the Cluster's own can lack all but one.
  const outputs = {
    ...(published.caCertificate === admin.ca && published),
    ...cluster.outputs,
  } as Partial<OutputValues>;
  const vpn = !part("ApiLoadBalancer", "public");
  // By its component, which is there even when its instance is not.
  const access = { vpn, bastion: own.some((found) => kindOf(found) === "Bastion") };
  const keyed = ["control-plane", "worker"].flatMap((role) =>
    text(part("Command", `${role}-host-keys`), "stdout").split(" "),
  );
  const hostKeysOf = (instance: Resource): string[] =>
    ["lasting-host-key", ...(keyed.includes(instance.id) ? [] : ["host-key"])].flatMap(
      (key) => text(current.get(`PrivateKey ${nameOf(instance)}-${key}`), "publicKeyOpenssh").trim() || [],
    );
  const instances = own
    .filter((found) => kindOf(found) === "Instance")
    .map((instance) => machineOf(instance, hostKeysOf(instance), outputs, access));
  const machines = instances.filter(({ slot }) => slot !== bastionSlot);
  const bucket = part("Bucket", "backups");
  const { backups, etcdQuotaBytes = 2 ** 31, policies } = applied;
  return {
    machines: machines.sort((a, b) => a.slot.localeCompare(b.slot, "en", { numeric: true })),
    bastions: instances.filter(({ slot }) => slot === bastionSlot),
    sshPrivateKey: sshKeys.map((n) => text(ofKeys("PrivateKey", "ssh", n), "privateKeyOpenssh")).join(""),
    admin,
    etcdClient: client("etcd-client", "etcd-ca", applied.etcdClient),
    backups: bucket && { bucket: bucket.id, region: text(bucket, "region"), everyMinutes: backups?.everyMinutes ?? 60 },
    etcdQuotaBytes,
    networkPolicy: policies !== undefined,
    outputs,
  };
}

function machineOf(
  instance: Resource,
  hostKeys: string[],
  outputs: Partial<OutputValues>,
  { vpn, bastion }: { vpn: boolean; bastion: boolean },
): StackMachine {
  const tags = instance.outputs.tags as Record<string, string>;
  const slot = tags.Name?.replace(`${tags[clusterTag]}/`, "") ?? "";
  const listed = [...(outputs.controlPlanes ?? []), ...(outputs.workers ?? [])].find(
    (node) => node.instanceId === instance.id,
  );
  const published = slot === bastionSlot ? outputs.bastionIp : listed?.publicIp;
  const publicIps = [...new Set([published ?? "", text(instance, "publicIp")])].filter(Boolean);
  const privateIp = text(instance, "privateIp");
  // Not by the input associatePublicIpAddress, which a refresh sets to false while an instance is stopped.
  const behindBastion = bastion && slot !== bastionSlot && publicIps.length === 0;
  return {
    name: `${slot}-${instance.id}`,
    slot,
    instanceId: instance.id,
    controlPlane: /^control-plane-\d+$/.test(slot),
    addresses: vpn || behindBastion ? [privateIp] : publicIps,
    behindBastion,
    privateIp,
    user: tags[userTag] ?? outputs.sshUser ?? "ubuntu",
    hostKeys,
  };
}
