import * as command from "@pulumi/command";
import * as pulumi from "@pulumi/pulumi";
import { Machine } from "../aws/machine";
import type { NodeRole } from "../aws/node-role";
import { known } from "../component";
import { apiHosts, type Foundation, sshAccess, userFacingLoadBalancer } from "../foundation";
import { routerOf } from "../model/cidr";
import { softwareOf, sshKeys, userData } from "../model/kubeadm/cloud-init";
import { kubeletSettings, shutdownSeconds } from "../model/kubeadm/kubelet";
import { type MachineSpec, ownDisks, type Role } from "../model/machines";
import type { Spec } from "../model/settings";
import type { Credentials, HostKeysInput, Limits, SecondInterface, SshHost, WantedNode } from "../model/step-inputs";
import { subnetCidr, tierRange } from "../model/zones";
import { loginUser } from "../resolve/images";
import type { Plan } from "../resolve/plan";
import { registriesDigest } from "./host";
import { createRoles } from "./roles";
import { addressGuard, guard, hostKeys } from "./step";

/** containerd 2 would leave a pod 1,024 open files, and on cgroup v2 each container takes one of root's 128 instances. */
const raised = { openFiles: 1_048_576, inotifyInstances: 8192 };

export function limitsOf({ spec: { networkPolicy } }: Plan): Limits {
  return { ...raised, journalMib: 500, shutdownSeconds, networkPolicy };
}

export interface Fleet {
  nodes: pulumi.Output<WantedNode[]>;
  /** What has to exist before a step may use the machines. */
  ready: pulumi.Resource[];
  /** What has to exist before a machine may start. */
  infrastructure: pulumi.Resource;
  roleOf(pool: string): NodeRole;
}

/** The machines of one role, each with the guard that Pulumi must get past in order to delete it. */
export function createMachines(name: string, role: Role, foundation: Foundation, parent: pulumi.Resource): Fleet {
  const { plan, pki, network, firewall, backups } = foundation;
  const { vpcCidr, advertiseOn, topology } = plan.spec.network;
  const { shared, own } = createRoles(name, role, foundation, parent);
  // From its first second, cloud-init needs the route out and the egress rule, and Session Manager's agent its rights.
  // This runs nothing. It stands for them, so that the state does not list them all again for each machine.
  const infrastructure = new command.local.Command(
    `${name}-${role}-ground`,
    {},
    { parent, dependsOn: [network, firewall, shared, ...own.values()] },
  );
  const machines = plan.machines
    .filter((spec) => spec.role === role && !spec.scaling)
    .map((spec) =>
      createMachine(name, spec, own.get(spec.pool) ?? shared, foundation, { parent, dependsOn: [infrastructure] }),
    );
  const apiAccess = guardAccess(foundation);
  const registries = registriesDigest(foundation);
  const nodes = machines.map((machine) => wantedNode(machine, plan, registries));
  const ssh = sshAccess(foundation);
  const keyed = hostKeys(
    `${name}-${role}`,
    pulumi.output({ ...ssh, hosts: apiHosts(foundation), machines: machines.map((machine) => keysOf(machine, plan)) }),
    { parent, dependsOn: [infrastructure] },
  );
  const etcd =
    role === "control-plane" &&
    pulumi.output({ ...ssh, machines: machines.map((machine) => sshHostOf(machine, plan)) });
  const guards = machines.map((machine) =>
    guard(
      `${name}-${machine.spec.name}`,
      { nodeName: machine.nodeName, ...apiAccess, ...(etcd && { etcd }) },
      { parent, dependsOn: [machine], deletedWith: pki.lifetime },
    ),
  );
  // A move deletes this before the targets and interfaces that the nodes have left.
  const addresses = addressGuard(
    `${name}-${role}-${advertiseOn}`,
    pulumi.output({ range: tierRange(vpcCidr, advertiseOn === "primary" ? topology : "secondary"), ...apiAccess }),
    { parent, dependsOn: machines, deletedWith: pki.lifetime },
  );
  return {
    nodes: pulumi.all(nodes),
    infrastructure,
    roleOf: (pool) => own.get(pool) ?? shared,
    ready: [...guards, addresses, keyed, infrastructure, ...(backups?.ready ?? []), ...balancersOf(foundation)],
  };
}

export function guardAccess(
  foundation: Foundation,
): Record<"host" | "internalHost", pulumi.Output<string>> & { credentials: pulumi.Output<Credentials> } {
  return {
    host: userFacingLoadBalancer(foundation).dnsName,
    internalHost: foundation.internalApi.dnsName,
    credentials: foundation.keysInUse.urn.apply(() => foundation.pki.guard),
  };
}

/** Beside that of its role. */
export function otherGroupIds(
  { pool, securityGroupIds }: MachineSpec,
  { firewall, plan }: Foundation,
): pulumi.Input<string>[] {
  // Through their Outputs, so that Pulumi deletes no group that a machine is in.
  const users = [...new Set(securityGroupIds)].map((id) => plan.sources.get(id)?.apply(() => id) ?? id);
  return [firewall.groupIds[`pool-${pool}`] ?? [], users].flat();
}

function installsAtBoot({ proxy, trustedCertificates, registries }: Spec): boolean {
  return !proxy && trustedCertificates.length === 0 && Object.keys(registries).length === 0;
}

function balancersOf({ internalApi, publicApi }: Foundation): Foundation["internalApi"][] {
  return publicApi ? [internalApi, publicApi] : [internalApi];
}

function createMachine(
  name: string,
  spec: MachineSpec,
  role: NodeRole,
  foundation: Foundation,
  opts: pulumi.ComponentResourceOptions,
): Machine {
  const { plan, pki, network, firewall } = foundation;
  const { secondaryInterface, advertiseOn, topology } = plan.spec.network;
  return new Machine(
    `${name}-${spec.name}`,
    {
      clusterId: plan.clusterId,
      alerts: foundation.alerts,
      spec,
      ami: known(plan.images, spec.path),
      subnetId: known(network.subnetIds, spec.zone),
      publicAddress: topology === "public",
      securityGroupId: firewall.groupIds[spec.role],
      otherGroupIds: otherGroupIds(spec, foundation),
      kmsKeyArn: plan.spec.kmsKeyArn,
      instanceProfile: role.instanceProfile,
      sshUser: loginUser(spec.image ?? plan.spec.image),
      userData: (host) =>
        pulumi
          .output(sshKeys(host, pki.sshKey))
          .apply((keys) =>
            userData(
              installsAtBoot(plan.spec) ? softwareOf(plan.spec) : undefined,
              spec.role,
              keys,
              spec.kubernetesVersion,
            ),
          ),
      loadBalancers: spec.role === "control-plane" ? balancersOf(foundation) : [],
      currentAddresses: plan.currentAddresses,
      secondary: secondaryInterface
        ? { subnetId: known(network.secondarySubnetIds, spec.zone), advertised: advertiseOn === "secondary" }
        : undefined,
    },
    opts,
  );
}

function reachedDirectly({ spec: { network } }: Plan): boolean {
  return network.topology === "public" && network.access === "internet";
}

function sshHostOf(machine: Machine, plan: Plan): Record<keyof SshHost, pulumi.Input<string>> {
  return {
    name: machine.nodeName,
    address: reachedDirectly(plan) ? machine.publicIp : machine.privateIp,
    user: loginUser(machine.spec.image ?? plan.spec.image),
    hostKey: machine.hostKey,
  };
}

function keysOf(machine: Machine, plan: Plan): pulumi.Output<HostKeysInput["machines"][number]> {
  const { spec, instanceId, firstHostKey: firstKey, privateHostKey: privateKey } = machine;
  return pulumi.output({ ...sshHostOf(machine, plan), slot: spec.slot, instanceId, firstKey, privateKey });
}

function wantedNode(machine: Machine, plan: Plan, registries?: pulumi.Output<string>): pulumi.Output<WantedNode> {
  const { slot, pool, role, instanceType, zone, labels, taints, drainTimeoutSeconds } = machine.spec;
  const { address: sshHost, user: sshUser, hostKey } = sshHostOf(machine, plan);
  return pulumi.output({
    ...{ slot, pool, role, instanceType, zone, labels, taints, drainTimeoutSeconds },
    name: machine.nodeName,
    instanceId: machine.instanceId,
    region: plan.region,
    privateIp: machine.privateIp,
    secondary: secondInterface(machine, plan),
    advertiseIp: machine.advertiseIp,
    sshHost,
    publicIp: reachedDirectly(plan) ? undefined : machine.publicIp,
    sshUser,
    hostKey,
    discardLocalData: machine.spec.discardLocalData || undefined,
    kubernetesVersion: machine.spec.kubernetesVersion ?? plan.spec.kubernetesVersion,
    converge: plan.spec.converge,
    kubelet: kubeletSettings(machine.spec, known(plan.sizes, instanceType)),
    limits: { ...limitsOf(plan), ...(registries && { registries }) },
    disks: ownDisks(machine.spec),
  });
}

function secondInterface(machine: Machine, { spec, zones }: Plan): pulumi.Output<SecondInterface> | undefined {
  const { vpcCidr, podCidr } = spec.network;
  return machine.secondary?.apply((own) => ({
    ...own,
    router: routerOf(subnetCidr(vpcCidr, zones.indexOf(machine.spec.zone), "secondary")),
    range: tierRange(vpcCidr, "secondary"),
    podCidr,
  }));
}
