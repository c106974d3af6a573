import * as kubernetes from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import { ArgoCd } from "./addons/argocd";
import { Flannel } from "./addons/flannel";
import { Firewall } from "./aws/firewall";
import { ApiLoadBalancer } from "./aws/load-balancer";
import { Network } from "./aws/network";
import { writeRecord } from "./aws/record";
import { Component } from "./component";
import { ControlPlane } from "./kubeadm/control-plane";
import { Pki } from "./kubeadm/pki";
import { Workers } from "./kubeadm/workers";
import { type ClusterOutputs, outputsOf, type Parts } from "./outputs";
import { makePlan, type Plan, validate } from "./plan";
import { firewallRules } from "./spec/firewall";
import { recordOf } from "./spec/record";
import type { Settings } from "./spec/settings";

/** A kubeadm cluster on EC2, with flannel and Argo CD. */
export class Cluster extends Component {
  readonly outputs: ClusterOutputs;

  constructor(name: string, settings: Settings, opts?: pulumi.ComponentResourceOptions) {
    const spec = validate(name, settings);
    super("Cluster", name, opts);
    const parts = makePlan(name, spec, { parent: this }).then((plan) => this.create(name, plan));
    this.outputs = outputsOf(parts);
    this.registerOutputs({ apiEndpoint: this.outputs.apiEndpoint });
  }

  private create(name: string, plan: Plan): Parts {
    const { clusterId, spec, zones } = plan;
    const child = { parent: this };
    const after = (resource: pulumi.Resource): pulumi.ResourceOptions => ({ ...child, dependsOn: [resource] });
    const record = recordOf(spec, zones);

    const pki = new Pki(name, child);
    const zonesRecorded = writeRecord(name, clusterId, record, "network", child);
    const network = new Network(name, { clusterId, vpcCidr: spec.network.vpcCidr, zones }, after(zonesRecorded));
    const firewall = new Firewall(name, { clusterId, vpcId: network.vpcId, rules: firewallRules(spec) }, child);
    const balancer = (scheme: "internal" | "public"): ApiLoadBalancer => {
      const securityGroupId = firewall.groupIds[`${scheme}-api`];
      return new ApiLoadBalancer(`${name}-${scheme}`, { clusterId, scheme, network, securityGroupId }, child);
    };
    const base = { plan, pki, network, firewall, internalApi: balancer("internal"), publicApi: balancer("public") };

    const controlPlane = new ControlPlane(name, base, child);
    writeRecord(name, clusterId, record, "kubernetes", after(controlPlane.converged));
    const provider = new kubernetes.Provider(
      name,
      // With an identifier, no change of address or credentials replaces what the provider has made.
      { kubeconfig: controlPlane.kubeconfig, clusterIdentifier: controlPlane.clusterUid, enableSecretMutable: true },
      after(controlPlane.converged),
    );
    const addon = { spec, provider, clusterLifetime: pki.lifetime };
    const podNetwork = new Flannel(name, addon, child);
    const workers = new Workers(name, { ...base, controlPlane, podNetwork }, child);
    if (spec.argocd.enabled) new ArgoCd(name, addon, after(workers.settled));
    return { ...base, controlPlane, workers };
  }
}
