// A machine of a scaling pool. The state does not know it, so its address and host key come from its Node.
import { parseScalingName, poolLabel, publicIpAnnotation } from "../../components/model/scaling-names";
import { internalIp, listNodes, sshAnnotation } from "../engine/cluster/node-status";
import { Kubernetes } from "../remote/kubernetes";
import { reach } from "./reach";
import type { StackCluster, StackMachine } from "./state";

/** By Node name or instance id. */
export async function findScalingMachine(cluster: StackCluster, wanted: string): Promise<StackMachine> {
  const controlPlanes = cluster.machines.filter(({ controlPlane }) => controlPlane);
  const { shell, machine: via } = await Promise.any(controlPlanes.map((machine) => reach(cluster, machine)));
  const api = new Kubernetes(
    shell.io,
    controlPlanes.map(({ privateIp }) => privateIp),
    cluster.admin,
    undefined,
    0,
  );
  const nodes = await listNodes(api, { labelSelector: poolLabel }).finally(() => shell.close());
  const [name, node] = [...nodes].find(([name]) => [name, parseScalingName(name)?.instanceId].includes(wanted)) ?? [];
  if (!name || !node) throw new Error(`There is no Node ${wanted}. \`kubectl get nodes\` lists them.`);
  // The machine wrote these, and they become arguments of `ssh`.
  const { [sshAnnotation]: login = "", [publicIpAnnotation]: publicIp = "" } = node.metadata.annotations ?? {};
  const [, user, hostKey] = /^([a-z_][-\w]*) (ssh-ed25519 [\w+/=]+)$/.exec(login) ?? [];
  const privateIp = internalIp(node) ?? "";
  // It is reached as the control planes are.
  const address = via.addresses.includes(via.privateIp) ? privateIp : publicIp;
  if (!user || !hostKey || !/^[\d.]+$/.test(address))
    throw new Error(`${name} has not published its host key and address yet. Try again in a minute.`);
  const { pool: slot = "", instanceId = "" } = parseScalingName(name) ?? {};
  return {
    ...via,
    name,
    slot,
    instanceId,
    controlPlane: false,
    addresses: [address],
    privateIp,
    user,
    hostKeys: [hostKey],
  };
}
