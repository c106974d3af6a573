// What the machines of both roles stand on.
import * as pulumi from "@pulumi/pulumi";
import { type Alerts, createAlerts } from "./aws/alarms";
import { Backups } from "./aws/backups";
import { Bastion } from "./aws/bastion";
import { Firewall } from "./aws/firewall";
import { ApiLoadBalancer } from "./aws/load-balancer";
import { Network, type NetworkArgs } from "./aws/network";
import { PodIdentity } from "./aws/pod-identity";
import { writeRecord } from "./aws/record";
import { subnetsOf } from "./checks/existing-vpc";
import { known } from "./component";
import { Pki } from "./kubeadm/pki";
import { firewallRules } from "./model/firewall";
import { type Generations, generationsOf } from "./model/key-generations";
import { bastionUserData, sshKeys } from "./model/kubeadm/cloud-init";
import { lifetimeMinutes } from "./model/kubeadm/renewal";
import { bastionOf } from "./model/machines";
import { natGateways } from "./model/network-settings";
import { scalingPools } from "./model/scaling";
import type { Access } from "./model/step-inputs";
import { loginUser } from "./resolve/images";
import type { Plan } from "./resolve/plan";

export interface Foundation {
  plan: Plan;
  pki: Pki;
  generations: Generations;
  /** The record's part for the current keys. Whatever holds those depends on it, so that it is deleted after them. */
  keysInUse: pulumi.Resource;
  podIdentity?: PodIdentity;
  network: Network;
  firewall: Firewall;
  alerts: Alerts;
  internalApi: ApiLoadBalancer;
  /** Not with `network.access: vpn`. */
  publicApi?: ApiLoadBalancer;
  bastion?: Bastion;
  backups?: Backups;
}

/** The load balancer that Pulumi and users reach. */
export function userFacingLoadBalancer({ publicApi, internalApi }: Foundation): ApiLoadBalancer {
  return publicApi ?? internalApi;
}

export function apiHosts(foundation: Foundation): pulumi.Output<Access["hosts"]> {
  return pulumi.output({
    public: userFacingLoadBalancer(foundation).dnsName,
    internal: foundation.internalApi.dnsName,
  });
}

export function sshAccess({ pki, bastion, plan }: Foundation): {
  sshPrivateKey: pulumi.Output<string>;
  bastion?: pulumi.Output<Access["bastion"]>;
} {
  return {
    sshPrivateKey: pki.sshPrivateKeys,
    bastion:
      bastion &&
      pulumi.output({ address: bastion.publicIp, user: loginUser(plan.spec.image), hostKey: bastion.hostKey }),
  };
}

/** The network and the keys are used once they have been `recorded`, so that no later edit can contradict them unnoticed. */
export function createFoundation(
  name: string,
  plan: Plan,
  recorded: Record<"network" | "keys", pulumi.Resource>,
  parent: pulumi.Resource,
): Foundation {
  const { clusterId, spec, recovered } = plan;
  const child = { parent };
  const generations = generationsOf(spec, plan.record ?? {});
  const firstKeys = plan.record?.pki?.firstKeys;
  const pki = new Pki(name, { lifetimeMinutes: lifetimeMinutes(spec), generations, recovered, firstKeys }, child);
  const inUse = { parent, dependsOn: [recorded.keys], protect: false, retainOnDelete: false };
  const keysInUse = writeRecord(name, clusterId, `keys-${generations.current}`, { version: 1 }, inUse);
  const network = new Network(name, networkArgs(plan), { parent, dependsOn: [recorded.network] });
  const vpn = spec.network.access === "vpn";
  // A scaling pool's machines keep the groups that they start with, so theirs is there before any port is opened.
  const spare = scalingPools(plan.machines).map(({ pool }) => `pool-${pool}` as const);
  const firewall = new Firewall(
    name,
    { clusterId, vpcId: network.vpcId, rules: firewallRules(spec), spare, vpn },
    child,
  );
  const balancer = (scheme: "internal" | "public"): ApiLoadBalancer => {
    const securityGroupId = firewall.groupIds[`${scheme}-api`];
    return new ApiLoadBalancer(`${name}-${scheme}`, { clusterId, scheme, network, securityGroupId }, child);
  };
  const alerts = createAlerts(name, clusterId, spec, child);
  const base = { plan, pki, generations, keysInUse, network, firewall, alerts, internalApi: balancer("internal") };
  const backups = { clusterId, settings: spec.backups, kmsKeyArn: spec.kmsKeyArn };
  return {
    ...base,
    publicApi: vpn ? undefined : balancer("public"),
    bastion: createBastion(name, base, parent),
    backups: spec.backups.enabled ? new Backups(name, backups, child) : undefined,
    podIdentity: spec.podIdentity.enabled
      ? new PodIdentity(name, { plan, tokenKeys: pki.tokenKeys }, child)
      : undefined,
  };
}

function networkArgs({ clusterId, spec, zones, region, vpc }: Plan): NetworkArgs {
  const { vpcCidr, secondaryInterface: secondary, existing } = spec.network;
  const own = { clusterId, vpcCidr, zones, secondary };
  if (existing && vpc) {
    const { vpcId, subnetIds, publicSubnetIds = subnetIds } = existing;
    return {
      ...own,
      existing: { vpcId, subnets: subnetsOf(subnetIds, vpc), publicSubnets: subnetsOf(publicSubnetIds, vpc) },
    };
  }
  const gateways = natGateways(spec.network, zones.length);
  return gateways > 0 ? { ...own, nat: { gateways, region } } : own;
}

function createBastion(
  name: string,
  { plan, pki, network, firewall, alerts }: Foundation,
  parent: pulumi.Resource,
): Bastion | undefined {
  const [spec, securityGroupId] = [bastionOf(plan.spec, plan.zones), firewall.groupIds.bastion];
  if (!spec || !securityGroupId) return undefined;
  return new Bastion(
    `${name}-${spec.name}`,
    {
      ...{ clusterId: plan.clusterId, currentAddresses: plan.currentAddresses, spec, securityGroupId, alerts },
      ami: known(plan.images, "bastion"),
      kmsKeyArn: plan.spec.kmsKeyArn,
      subnetId: known(network.publicSubnetIds, spec.zone),
      sshUser: loginUser(plan.spec.image),
      userData: (host) => pulumi.output(sshKeys(host, pki.sshKey)).apply(bastionUserData),
    },
    { parent, dependsOn: [...network.internet, firewall] },
  );
}
