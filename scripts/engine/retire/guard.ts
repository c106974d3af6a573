// Run just before Pulumi deletes something. `--target` and `--continue-on-error` can get there without the steps.
import { apiPort } from "../../../components/model/api-port";
import { overlap } from "../../../components/model/cidr";
import { slotLabel } from "../../../components/model/kubeadm/node-configuration";
import { parseNodeName } from "../../../components/model/machine-names";
import { groupAnnotation, poolLabel } from "../../../components/model/scaling-names";
import type { AddressGuardInput, EtcdAccess, GroupGuardInput, GuardInput } from "../../../components/model/step-inputs";
import { reason, Refusal } from "../../remote/errors";
import type { Io } from "../../remote/io";
import { addressesIn, type ApiServers, apiServersPath } from "../../remote/kubernetes";
import { readerOf } from "../../remote/replies";
import { waitFor } from "../../remote/retry";
import { openShell } from "../../remote/shell";
import { internalIp, type KubeNode, nodePath } from "../cluster/node-status";
import { relayThrough } from "../connection";
import { ledgerPath, type StoredLedger } from "../ledger";
import { parseEntry } from "../ledger-entry";

const plainUp = "Run `pulumi up` without --target and --continue-on-error";

/** The ledger's entries, and the object at `path`. A ledger that is gone is no answer. */
function ask<Kind>(
  io: Io,
  what: string,
  { host, internalHost, credentials }: Omit<GuardInput, "nodeName">,
  path: string,
): Promise<[Record<string, string>, Kind | undefined]> {
  const askAt = async (address: string): ReturnType<typeof ask<Kind>> => {
    const read = readerOf(io, { address, port: apiPort, credentials });
    const ledger = await read<StoredLedger>(ledgerPath);
    if (!ledger) throw new Refusal("its ledger is gone");
    return [ledger.data ?? {}, await read<Kind>(path)];
  };
  const attempt = (): ReturnType<typeof askAt> =>
    askAt(host).catch((error: unknown) =>
      internalHost ? askAt(internalHost).catch(() => Promise.reject(error)) : Promise.reject(error),
    );
  return waitFor(io.clock, (why) => `asking the cluster: ${why}`, 60, attempt).catch((error: unknown) => {
    throw new Refusal(
      `${what} is kept, because the cluster cannot say whether it is needed: ${reason(error)}. ${plainUp}.`,
    );
  });
}

/** As the first of the machines with a working member sees them. All of those that a guard knows may have left. */
async function etcdMembers(io: Io, { sshPrivateKey, bastion, machines }: EtcdAccess): Promise<string[] | undefined> {
  const relay = relayThrough(io, bastion, sshPrivateKey);
  const answers = machines.map(async (machine) => {
    const shell = await openShell(relay ?? io, machine, sshPrivateKey, 0);
    return (await shell.run("members", {}).finally(() => shell.close())).split("\n");
  });
  return Promise.any(answers).catch(() => undefined);
}

/** Why a machine is still part of the cluster, if it is. */
async function signOfUse(io: Io, { nodeName, etcd, ...access }: GuardInput): Promise<string | undefined> {
  const [entries, node] = await ask<KubeNode>(io, nodeName, access, nodePath(nodeName));
  if (Object.hasOwn(entries, nodeName)) return "the ledger lists it";
  if (node) return "it has a Node";
  if (parseNodeName(nodeName)?.role !== "control-plane") return undefined;
  const members = etcd && (await etcdMembers(io, etcd));
  if (members) return members.includes(nodeName) ? "it is a member of etcd" : undefined;
  // With no way to etcd, a working member still shows by the API server beside it.
  const [, servers] = await ask<ApiServers>(io, nodeName, access, apiServersPath);
  const [, nodes] = await ask<{ items: KubeNode[] }>(io, nodeName, access, "/api/v1/nodes");
  const stray = addressesIn(servers).find((address) => !nodes?.items.map(internalIp).includes(address));
  return stray && `an API server runs at ${stray}, which is no Node's address`;
}

/** Before a machine. */
export async function guard(io: Io, input: GuardInput): Promise<void> {
  const sign = await signOfUse(io, input);
  if (!sign) return;
  throw new Refusal(
    `${input.nodeName} is kept, because it has not left the cluster: ${sign}. ${plainUp}, which retires it first. ` +
      "If the guard itself was replaced, raise the slot's generation.",
  );
}

/** Before an Auto Scaling group, which would take its machines with it. */
export async function groupGuard(io: Io, { pool, group, ...access }: GroupGuardInput): Promise<void> {
  const query = new URLSearchParams({ labelSelector: `${poolLabel}=${pool}` }).toString();
  const [, nodes] = await ask<{ items: KubeNode[] }>(io, group, access, `/api/v1/nodes?${query}`);
  const node = nodes?.items.find(({ metadata }) => metadata.annotations?.[groupAnnotation] === group);
  if (!node) return;
  throw new Refusal(
    `${group} is kept, because ${node.metadata.name} has not left the cluster. ${plainUp}, which drains it first. ` +
      `If the guard itself was replaced, raise workers.${pool}.generation.`,
  );
}

/** Before the targets and interfaces that a move leaves behind. */
export async function addressGuard(io: Io, { range, ...access }: AddressGuardInput): Promise<void> {
  const what = `Each address in ${range}`;
  const [entries, nodes] = await ask<{ items: KubeNode[] }>(
    io,
    what,
    access,
    `/api/v1/nodes?labelSelector=${slotLabel}`,
  );
  const used = [
    ...Object.entries(entries).flatMap(([name, json]) => {
      const entry = parseEntry(json);
      return [entry?.address, entry?.movingFrom].map((address) => [name, address] as const);
    }),
    ...(nodes?.items ?? []).map((node) => [node.metadata.name, internalIp(node)] as const),
  ];
  const [name] = used.find(([, address]) => address && overlap(range, `${address}/32`)) ?? [];
  if (name) throw new Refusal(`${what} is kept, because ${name} has not moved. ${plainUp}.`);
}
