// What the machines of both roles stand on.
import * as pulumi from "@pulumi/pulumi";
import { type Alerts, createAlerts } from "./aws/alarms";
import { Backups } from "./aws/backups";
import { Bastion } from "./aws/bastion";
import { Firewall } from "./aws/firewall";
import { ApiLoadBalancer } from "./aws/load-balancer";
import { Network, type NetworkArgs } from "./aws/network";
import { subnetsOf } from "./checks/existing-vpc";
import { known } from "./component";
import { Pki } from "./kubeadm/pki";
import { firewallRules } from "./model/firewall";
import { bastionUserData, sshKeys } from "./model/kubeadm/cloud-init";
import { lifetimeMinutes } from "./model/kubeadm/renewal";
import { bastionOf } from "./model/machines";
import { natGateways } from "./model/network-settings";
import type { Access } from "./model/step-inputs";
import { loginUser } from "./resolve/images";
import type { Plan } from "./resolve/plan";

export interface Foundation {
  plan: Plan;
  pki: Pki;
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
    sshPrivateKey: pki.sshKey.privateKeyOpenssh,
    bastion:
      bastion &&
      pulumi.output({ address: bastion.publicIp, user: loginUser(plan.spec.image), hostKey: bastion.hostKey }),
  };
}

/** The network is made once it has been `recorded`, so that no later edit can contradict it unnoticed. */
export function createFoundation(
  name: string,
  plan: Plan,
  recorded: pulumi.Resource,
  parent: pulumi.Resource,
): Foundation {
  const { clusterId, spec, recovered } = plan;
  const child = { parent };
  const pki = new Pki(name, { lifetimeMinutes: lifetimeMinutes(spec), recovered }, child);
  const network = new Network(name, networkArgs(plan), { parent, dependsOn: [recorded] });
  const vpn = spec.network.access === "vpn";
  const firewall = new Firewall(name, { clusterId, vpcId: network.vpcId, rules: firewallRules(spec), vpn }, child);
  const balancer = (scheme: "internal" | "public"): ApiLoadBalancer => {
    const securityGroupId = firewall.groupIds[`${scheme}-api`];
    return new ApiLoadBalancer(`${name}-${scheme}`, { clusterId, scheme, network, securityGroupId }, child);
  };
  const alerts = createAlerts(name, clusterId, spec, child);
  const base = { plan, pki, network, firewall, alerts, internalApi: balancer("internal") };
  return {
    ...base,
    publicApi: vpn ? undefined : balancer("public"),
    bastion: createBastion(name, base, parent),
    backups: spec.backups.enabled ? new Backups(name, { clusterId, settings: spec.backups }, child) : undefined,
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
      subnetId: known(network.publicSubnetIds, spec.zone),
      sshUser: loginUser(plan.spec.image),
      userData: (host) => pulumi.output(sshKeys(host, pki.sshKey)).apply(bastionUserData),
    },
    { parent, dependsOn: [...network.internet, firewall] },
  );
}
