import * as kubernetes from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import { ArgoCd } from "./addons/argocd";
import { AwsControllers } from "./addons/aws-controllers";
import { Charts } from "./addons/charts";
import { Flannel } from "./addons/flannel";
import { ManagedClusters, readManagedClusters } from "./addons/managed-clusters";
import { MetricsServer } from "./addons/metrics-server";
import { RemoteManagement } from "./addons/remote-management";
import { refuseUnsafeAliases } from "./aliases";
import { announce } from "./announce";
import { watchApi, watchBackups } from "./aws/alarms";
import { createDnsRecord } from "./aws/dns";
import { keepRegion } from "./aws/home-region";
import { writeRecord } from "./aws/record";
import { roleRules } from "./aws/role-rules";
import { tagging } from "./aws/tagging";
import { Component } from "./component";
import { createFoundation, userFacingLoadBalancer } from "./foundation";
import { ControlPlane } from "./kubeadm/control-plane";
import { countRepairs } from "./kubeadm/drift";
import { once, step } from "./kubeadm/step";
import { createSystem } from "./kubeadm/system";
import { verifyNetwork } from "./kubeadm/verify";
import { Workers } from "./kubeadm/workers";
import { piecesOf, publicSettings } from "./model/applied";
import { apiUrl } from "./model/kubeadm/kubeconfig";
import { pkiRecord, recordOf, releasesRecord, repairsRecord } from "./model/record";
import { bundleDigest } from "./model/recovery-bundle";
import { hideStandIns, retainChildren } from "./options";
import { type ClusterOutputs, egressIps, onceWorking, outputsOf, type Parts, recoveryBundle } from "./outputs";
import { peek } from "./peek";
import { Protection } from "./protection";
import type { ReferencedOutputs } from "./reference";
import { readInputs } from "./resolve/inputs";
import { makePlan, type Plan } from "./resolve/plan";
import { digestReleases } from "./resolve/rendering";
import { refuseEarly, resolveSettings } from "./resolve/settings";
import { describeEdit } from "./review/preview";
import { withShallowStacks } from "./shallow-stacks";
import { identify } from "./stack-identity";
import type { Settings } from "./types";

/**
 * A kubeadm cluster on EC2, with flannel, Argo CD and Helm releases.
 *
 * @example
 * const cluster = new Cluster("demo", { kubernetesVersion: "1.36.4", adminCidrs: ["203.0.113.7/32"] });
 * new kubernetes.core.v1.Namespace("shop", {}, { provider: cluster.provider });
 */
export class Cluster extends Component {
  /** Each arrives once the cluster works. */
  readonly outputs: ClusterOutputs;
  /** For a Kubernetes provider with options of your own. Give that `outputs.clusterUid` as its `clusterIdentifier`. */
  readonly providerKubeconfig: pulumi.Output<string>;
  private readonly parts: Promise<Parts>;
  private workloads?: kubernetes.Provider;

  constructor(
    private readonly name: string,
    settings: Settings,
    opts: pulumi.ComponentResourceOptions = {},
  ) {
    const given = readInputs(settings);
    refuseEarly(name, given);
    const protection = new Protection();
    // Known before the first resource that needs it is declared.
    let plan: Plan | undefined;
    const transformations = [
      tagging(() => plan),
      roleRules(() => plan),
      protection.watch,
      ...(opts.transformations ?? []),
      ...(opts.retainOnDelete ? [retainChildren] : []),
      hideStandIns(() => plan),
    ];
    // The plan holds plain values, so this is what makes a destroy take the cluster before its VPC.
    const sources = [...given.awaited.keys()].map((output) => output.apply(() => []));
    const dependsOn = [opts.dependsOn ?? [], ...sources] as pulumi.ResourceOptions["dependsOn"];
    super("Cluster", name, { ...opts, transformations, dependsOn });

    const child = { parent: this };
    const stack = identify(name, this);
    const build = async (): Promise<Parts> => {
      // The look-ups wait for `dependsOn` too.
      const [stackId] = await Promise.all([stack.id, peek(this.urn), refuseUnsafeAliases(opts)]);
      const resolved = await resolveSettings(name, `${stackId}/${name}`, given, child);
      const [planned, clusters] = await Promise.all([
        makePlan(name, stack, resolved, child),
        readManagedClusters(name, resolved.spec, child),
      ]);
      return protection.cover(name, planned.spec.deletionProtection, this, async () => {
        const confirmed = (plan = await keepRegion(name, planned, { ...child, dependsOn: [stack.resource] }));
        announce(describeEdit(confirmed), this);
        return withShallowStacks(() => this.create(name, confirmed, clusters));
      });
    };
    this.parts = build();
    const early = outputsOf(this.parts);
    const kubeconfig = pulumi.secret(this.parts.then(({ controlPlane }) => controlPlane.providerKubeconfig));
    this.outputs = onceWorking(this.parts, early);
    this.providerKubeconfig = onceWorking(this.parts, { kubeconfig }).kubeconfig;
    // The operator's commands read these, and need them most when the cluster does not work.
    this.registerOutputs({ ...early });
  }

  /** Waits until the cluster works. No change of its credentials or addresses replaces what it has made. */
  get provider(): kubernetes.Provider {
    const args = { kubeconfig: this.providerKubeconfig, clusterIdentifier: this.outputs.clusterUid };
    return (this.workloads ??= new kubernetes.Provider(`${this.name}-workloads`, args, { parent: this }));
  }

  /** Pulumi awaits this before it lists the children that `dependsOn: [cluster]` stands for. */
  protected override async initialize(): Promise<void> {
    // It is called before the constructor has set any field. A failure is reported through the outputs.
    await Promise.resolve();
    await this.parts.catch(() => new Promise(() => undefined));
  }

  private create(name: string, plan: Plan, clusters: Map<string, ReferencedOutputs>): Parts {
    const { clusterId, spec, zones, recovered } = plan;
    const child = { parent: this };
    const after = (resource: pulumi.Resource): pulumi.ResourceOptions => ({ ...child, dependsOn: [resource] });
    const keys = pulumi.Output.isInstance(recovered)
      ? plan.record?.kubernetes?.recoveredKeys
      : recovered && bundleDigest(recovered);
    const record = recordOf(spec, zones, plan.record, keys);

    const first = {
      network: writeRecord(name, clusterId, "network", record.network, child),
      keys: writeRecord(name, clusterId, "keys", record.keys, child),
    };
    const base = createFoundation(name, plan, first, this);
    const { pki, backups } = base;

    const apiAccess = { host: userFacingLoadBalancer(base).dnsName, admin: pki.admin };
    const count = countRepairs(plan, pulumi.output(apiAccess), this);
    const recorded = writeRecord(name, clusterId, "repairs", count.apply(repairsRecord), child);
    const controlPlane = new ControlPlane(name, { ...base, repairs: { count, recorded } }, child);
    const { converged, clusterUid, clusterName } = controlPlane;
    writeRecord(name, clusterId, "kubernetes", record.kubernetes, after(converged));
    const authorities = pulumi.output({ caExpires: pki.caExpires, firstKeys: pki.digest }).apply(pkiRecord);
    writeRecord(name, clusterId, "pki", authorities, after(converged));
    if (record.restores)
      writeRecord(name, clusterId, "restores", record.restores, after(controlPlane.restored ?? converged));
    // Only keys that the cluster has accepted replace the stored ones.
    backups?.keep(recoveryBundle(base), {
      dependsOn: [converged],
      ignoreChanges: pki.keysAreUnknown ? ["secretString"] : [],
    });
    const dnsRecord = createDnsRecord(name, spec, userFacingLoadBalancer(base), after(converged));
    const provider = new kubernetes.Provider(
      name,
      {
        kubeconfig: controlPlane.providerKubeconfig,
        // With an identifier, no change of address or credentials replaces what the provider has made.
        clusterIdentifier: clusterUid,
        enableSecretMutable: true,
        // The snapshot has the objects that the old stack made.
        ...(recovered && { upsertExistingObjects: true, enablePatchForce: true }),
      },
      after(controlPlane.serving),
    );
    const addon = { spec, provider, clusterLifetime: pki.lifetime, api: pulumi.output(apiAccess) };
    const podNetwork = new Flannel(name, addon, child);
    const workers = new Workers(name, { ...base, controlPlane, podNetwork }, child);
    writeRecord(name, clusterId, "choices", record.choices, after(workers.converged));
    const system = createSystem(name, base, { controlPlane, workers }, this);
    const { cloudController, ebsCsi, metricsServer } = spec.addons;
    // Other releases may ask for their volumes and load balancers.
    const ready = cloudController || ebsCsi ? new AwsControllers(name, { ...addon, clusterId }, after(system)) : system;
    const metrics = metricsServer && new MetricsServer(name, addon, after(system));
    const argocd = spec.argocd.enabled && new ArgoCd(name, addon, after(ready));
    const charts = Object.keys(spec.charts).length > 0 && new Charts(name, { ...addon, argocd }, after(ready));
    const dependsOn = [system, ready, metrics, charts, argocd].filter((part) => part !== false);
    const verified = verifyNetwork(name, spec, workers, { ...child, dependsOn });
    const parts = { ...base, controlPlane, workers, working: [verified, ...(dnsRecord ? [dnsRecord] : [])] };
    writeRecord(name, clusterId, "tunnel", record.tunnel, after(verified));
    writeRecord(name, clusterId, "releases", digestReleases(spec).apply(releasesRecord), after(verified));
    // As secrets, only so that a diff leaves out their base64.
    for (const [index, piece] of piecesOf(publicSettings(spec, plan.secrets)).entries())
      writeRecord(name, clusterId, `settings-${index}`, pulumi.secret(piece), after(verified));
    watchApi(name, base.alerts, { balancer: base.internalApi, servers: spec.controlPlane.count }, after(verified));
    // It lets the next edit remove the old interfaces, so flannel must have left them.
    if (record.addresses) writeRecord(name, clusterId, "addresses", record.addresses, after(verified));
    if (backups && controlPlane.backups) {
      const input = pulumi
        .all([controlPlane.access, controlPlane.backups])
        .apply(([access, backups]) => ({ ...access, backups }));
      const taken = step(`${name}-first`, "backup", input, [], { ...after(verified), ...once });
      // Only then, or it would go off at once.
      watchBackups(name, base.alerts, { ...spec.backups, bucket: backups.bucket }, after(taken));
    }
    if (argocd && clusters.size > 0) {
      const hub = pulumi.output({
        ...apiAccess,
        clusterUid,
        egressIps: egressIps(parts),
        vpcCidr: spec.network.vpcCidr,
      });
      new ManagedClusters(name, { ...addon, clusters, hub }, after(argocd));
    }
    if (!spec.argocd.remoteManagement) return parts;
    const internal = spec.argocd.remoteEndpoint === "internal";
    const server = internal ? base.internalApi.dnsName.apply(apiUrl) : controlPlane.apiEndpoint;
    const remote = { ...addon, clusterName, server, caCertificate: pki.caCertificate, generations: base.generations };
    return { ...parts, remoteManagement: new RemoteManagement(name, remote, child) };
  }
}
