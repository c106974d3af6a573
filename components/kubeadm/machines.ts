import * as pulumi from "@pulumi/pulumi";
import type { Backups } from "../aws/backups";
import type { Firewall } from "../aws/firewall";
import { loginUser } from "../aws/images";
import type { ApiLoadBalancer } from "../aws/load-balancer";
import { Machine } from "../aws/machine";
import type { Network } from "../aws/network";
import { NodeRole } from "../aws/node-role";
import { snapshotArn } from "../aws/snapshot";
import { known } from "../component";
import type { Plan } from "../plan";
import { routerOf } from "../spec/cidr";
import type { Role } from "../spec/machines";
import { sideRange, subnetCidr } from "../spec/zones";
import { softwareOf, userData } from "./cloud-init";
import type { Pki } from "./pki";
import { addressGuard, guard } from "./step";
import type { SecondInterface, WantedNode } from "./step-inputs";

/** What the machines of both roles stand on. */
export interface Foundation {
  plan: Plan;
  pki: Pki;
  network: Network;
  firewall: Firewall;
  internalApi: ApiLoadBalancer;
  publicApi: ApiLoadBalancer;
  backups?: Backups;
}

export interface Fleet {
  nodes: pulumi.Output<WantedNode[]>;
  /** What has to exist before a step may use the machines. */
  ready: pulumi.Resource[];
}

/** The machines of one role, each with the guard that Pulumi must get past in order to delete it. */
export function createMachines(name: string, role: Role, foundation: Foundation, parent: pulumi.Resource): Fleet {
  const { plan, pki, network, firewall, internalApi, publicApi } = foundation;
  const { clusterId, currentAddresses } = plan;
  const { vpcCidr, secondaryInterface, advertiseOn } = plan.spec.network;
  const allowed = role === "control-plane" ? controlPlaneRights(foundation) : {};
  const nodeRole = new NodeRole(`${name}-${role}`, { clusterId, role, allowed }, { parent });
  const specs = plan.machines.filter((spec) => spec.role === role);
  const machines = specs.map(
    (spec) =>
      new Machine(
        `${name}-${spec.name}`,
        {
          clusterId,
          spec,
          ami: known(plan.images, spec.instanceType),
          subnetId: known(network.subnetIds, spec.zone),
          securityGroupId: firewall.groupIds[role],
          instanceProfile: nodeRole.instanceProfile,
          sshUser: loginUser(plan.spec.image),
          userData: (host) =>
            pulumi
              .output({
                hostPrivate: host.privateKeyOpenssh,
                hostPublic: host.publicKeyOpenssh,
                login: pki.sshKey.publicKeyOpenssh,
              })
              .apply((keys) => userData(softwareOf(plan.spec), role, keys, spec.kubernetesVersion)),
          loadBalancers: role === "control-plane" ? [internalApi, publicApi] : [],
          currentAddresses,
          secondary: secondaryInterface
            ? { subnetId: known(network.secondarySubnetIds, spec.zone), advertised: advertiseOn === "secondary" }
            : undefined,
        },
        // cloud-init needs the route out and the egress rule from its first second.
        { parent, dependsOn: [network, firewall] },
      ),
  );
  const guards = machines.map((machine) =>
    guard(
      `${name}-${machine.spec.name}`,
      { nodeName: machine.nodeName, host: publicApi.dnsName, credentials: pki.guard },
      { parent, dependsOn: [machine], deletedWith: pki.lifetime },
    ),
  );
  // A move deletes this before the targets and interfaces that the nodes have left.
  const addresses = addressGuard(
    `${name}-${role}-${advertiseOn}`,
    pulumi.output({ range: sideRange(vpcCidr, advertiseOn), host: publicApi.dnsName, credentials: pki.guard }),
    { parent, dependsOn: machines, deletedWith: pki.lifetime },
  );
  return {
    nodes: pulumi.all(machines.map((machine) => wantedNode(machine, plan))),
    ready: [...guards, addresses, nodeRole, ...(foundation.backups?.ready ?? []), firewall, internalApi, publicApi],
  };
}

/** A node can add snapshots, but not delete them, and reads only the one that it is to restore. */
function controlPlaneRights({ backups, plan }: Foundation): Record<string, pulumi.Input<string>> {
  const { restore } = plan.spec;
  return {
    ...(backups && { "s3:PutObject": pulumi.interpolate`${backups.bucketArn}/snapshots/*` }),
    ...(restore && { "s3:GetObject": snapshotArn(restore.snapshot, plan.region) }),
  };
}

function wantedNode(machine: Machine, plan: Plan): pulumi.Output<WantedNode> {
  const { slot, pool, role, instanceType, zone, labels, taints, drainTimeoutSeconds } = machine.spec;
  return pulumi.output({
    ...{ slot, pool, role, instanceType, zone, labels, taints, drainTimeoutSeconds },
    name: machine.nodeName,
    instanceId: machine.instanceId,
    region: plan.region,
    privateIp: machine.privateIp,
    secondary: secondInterface(machine, plan),
    advertiseIp: machine.advertiseIp,
    sshHost: machine.publicIp,
    sshUser: loginUser(plan.spec.image),
    hostKey: machine.hostKey,
    kubernetesVersion: machine.spec.kubernetesVersion ?? plan.spec.kubernetesVersion,
    converge: plan.spec.converge,
  });
}

function secondInterface(machine: Machine, { spec, zones }: Plan): pulumi.Output<SecondInterface> | undefined {
  const { vpcCidr, podCidr } = spec.network;
  const router = routerOf(subnetCidr(vpcCidr, zones.indexOf(machine.spec.zone), "secondary"));
  return machine.secondary?.apply((own) => ({ ...own, router, range: sideRange(vpcCidr, "secondary"), podCidr }));
}
