import * as kubernetes from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import { ArgoCd } from "./addons/argocd";
import { Charts } from "./addons/charts";
import { Flannel } from "./addons/flannel";
import { ManagedClusters, readManagedClusters } from "./addons/managed-clusters";
import { RemoteManagement } from "./addons/remote-management";
import { createDnsRecord } from "./aws/dns";
import { Firewall } from "./aws/firewall";
import { keepFirstRegion, keepRegion } from "./aws/home-region";
import { ApiLoadBalancer } from "./aws/load-balancer";
import { Network } from "./aws/network";
import { writeRecord } from "./aws/record";
import { Component } from "./component";
import { ControlPlane } from "./kubeadm/control-plane";
import { apiUrl } from "./kubeadm/kubeconfig";
import { Pki } from "./kubeadm/pki";
import { lifetimeMinutes } from "./kubeadm/renewal";
import { Workers } from "./kubeadm/workers";
import { type ClusterOutputs, egressIps, outputsOf, type Parts } from "./outputs";
import { makePlan, type Plan, validate } from "./plan";
import { firewallRules } from "./spec/firewall";
import { pkiRecord, recordOf } from "./spec/record";
import type { Settings } from "./spec/settings";

/** A kubeadm cluster on EC2, with flannel, Argo CD and Helm releases. */
export class Cluster extends Component {
  readonly outputs: ClusterOutputs;

  constructor(name: string, settings: Settings, opts?: pulumi.ComponentResourceOptions) {
    const spec = validate(name, settings);
    super("Cluster", name, opts);
    const child = { parent: this };
    const read = Promise.all([makePlan(name, spec, child), readManagedClusters(name, spec, child)]);
    const parts = read.then(async ([plan, clusters]) => {
      await keepRegion(name, plan, child);
      return this.create(name, plan, clusters);
    });
    this.outputs = outputsOf(parts);
    this.registerOutputs({ apiEndpoint: this.outputs.apiEndpoint });
  }

  private create(name: string, plan: Plan, clusters: Map<string, ClusterOutputs>): Parts {
    const { clusterId, spec, zones } = plan;
    const child = { parent: this };
    const after = (resource: pulumi.Resource): pulumi.ResourceOptions => ({ ...child, dependsOn: [resource] });
    const record = recordOf(spec, zones);

    const pki = new Pki(name, { lifetimeMinutes: lifetimeMinutes(spec) }, child);
    const zonesRecorded = writeRecord(name, clusterId, "network", record.network, child);
    const { vpcCidr, secondaryInterface: secondary } = spec.network;
    const network = new Network(name, { clusterId, vpcCidr, zones, secondary }, after(zonesRecorded));
    const firewall = new Firewall(name, { clusterId, vpcId: network.vpcId, rules: firewallRules(spec) }, child);
    const balancer = (scheme: "internal" | "public"): ApiLoadBalancer => {
      const securityGroupId = firewall.groupIds[`${scheme}-api`];
      return new ApiLoadBalancer(`${name}-${scheme}`, { clusterId, scheme, network, securityGroupId }, child);
    };
    const base = { plan, pki, network, firewall, internalApi: balancer("internal"), publicApi: balancer("public") };

    const controlPlane = keepFirstRegion(name, plan, (watch) => new ControlPlane(name, base, { ...child, ...watch }));
    const { converged, clusterUid, clusterName } = controlPlane;
    writeRecord(name, clusterId, "kubernetes", record.kubernetes, after(converged));
    writeRecord(name, clusterId, "pki", pki.caExpires.apply(pkiRecord), after(converged));
    createDnsRecord(name, spec, base.publicApi, after(converged));
    const provider = new kubernetes.Provider(
      name,
      // With an identifier, no change of address or credentials replaces what the provider has made.
      { kubeconfig: controlPlane.directKubeconfig, clusterIdentifier: clusterUid, enableSecretMutable: true },
      after(converged),
    );
    const way = { host: base.publicApi.dnsName, admin: pki.admin };
    const addon = { spec, provider, clusterLifetime: pki.lifetime, api: pulumi.output(way) };
    const podNetwork = new Flannel(name, addon, child);
    const workers = new Workers(name, { ...base, controlPlane, podNetwork }, child);
    if (record.addresses) writeRecord(name, clusterId, "addresses", record.addresses, after(workers.settled));
    const parts = { ...base, controlPlane, workers };
    if (Object.keys(spec.charts).length > 0) new Charts(name, addon, after(workers.settled));
    const argocd = spec.argocd.enabled && new ArgoCd(name, addon, after(workers.settled));
    if (argocd && clusters.size > 0) {
      const hub = pulumi.output({ ...way, clusterUid, egressIps: egressIps(parts), vpcCidr });
      new ManagedClusters(name, { ...addon, clusters, hub }, after(argocd));
    }
    if (!spec.argocd.remoteManagement) return parts;
    const internal = spec.argocd.remoteEndpoint === "internal";
    const server = internal ? base.internalApi.dnsName.apply(apiUrl) : controlPlane.apiEndpoint;
    const remote = { ...addon, clusterName, server, caCertificate: pki.caCertificate };
    return { ...parts, remoteManagement: new RemoteManagement(name, remote, child) };
  }
}
