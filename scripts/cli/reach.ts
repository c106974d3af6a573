// An SSH connection to one of a stack's machines, through a bastion if it is behind one.
import { machineNamed } from "../../components/model/machine-names";
import type { Script, ScriptInputs } from "../../components/model/node-scripts";
import { reason, Unreachable } from "../remote/errors";
import { Etcd } from "../remote/etcd";
import type { Io, Shell } from "../remote/io";
import { openShell } from "../remote/shell";
import { systemIo } from "../remote/system";
import type { StackCluster, StackMachine } from "./state";

export const reachAdvice =
  "Check that you are in adminCidrs, or with access: vpn in peerCidrs, and that the instance and any bastion run. " +
  "After a stop and start, `pulumi up` finds the new address.";

export interface Reached {
  machine: StackMachine;
  address: string;
  shell: Shell;
  bastion?: Reached;
}

/** Runs one script on a machine. */
export async function runOn<Name extends Script>(
  io: Io,
  cluster: StackCluster,
  name: string,
  script: Name,
  input: ScriptInputs[Name],
): Promise<string> {
  const { shell } = await reach(cluster, machineNamed(cluster.machines, name), io).catch((error: unknown) =>
    Promise.reject(new Unreachable(reason(error))),
  );
  return shell.run(script, input).finally(() => shell.close());
}

/** One of the cluster's etcds, from a control plane. Members listen only on their advertised address, and each names the others. */
export function etcdFrom(io: Io, { machines, outputs, etcdClient }: StackCluster, ports: Etcd["ports"]): Etcd {
  const first = machines.filter(({ controlPlane }) => controlPlane).map(({ privateIp }) => privateIp);
  const second = outputs.controlPlanes?.flatMap(({ secondaryIp }) => secondaryIp ?? []) ?? [];
  return new Etcd(io, etcdClient, ports, ["127.0.0.1", ...first, ...second]);
}

/** At whichever of its addresses answers with its host key. */
export async function reach(cluster: StackCluster, machine: StackMachine, io: Io = systemIo): Promise<Reached> {
  const { bastions, sshPrivateKey } = cluster;
  const behind = machine.behindBastion && bastions.length > 0;
  const bastion = behind ? await Promise.any(bastions.map((each) => reach(cluster, each, io))) : undefined;
  const attempt = async (address: string, hostKey: string): Promise<Reached> => {
    const shell = await openShell(bastion?.shell.io ?? io, { ...machine, address, hostKey }, sshPrivateKey, 0);
    shell.onClose(() => bastion?.shell.close());
    return { machine, address, shell, bastion };
  };
  const addresses = machine.addresses.length > 0 ? machine.addresses : [""];
  return Promise.any(addresses.flatMap((address) => machine.hostKeys.map((key) => attempt(address, key))));
}
