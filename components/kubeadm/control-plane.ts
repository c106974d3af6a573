import type * as command from "@pulumi/command";
import * as pulumi from "@pulumi/pulumi";
import type { NodeRole } from "../aws/node-role";
import { writeRecord } from "../aws/record";
import { Component } from "../component";
import { apiHosts, type Foundation, sshAccess, userFacingLoadBalancer } from "../foundation";
import { withIssuers } from "../model/kubeadm/arguments";
import { softwareOf } from "../model/kubeadm/cloud-init";
import { apiServerParts, clusterConfiguration, patches, quotaBytes } from "../model/kubeadm/cluster-configuration";
import { adminKubeconfig, apiUrl, providerKubeconfig } from "../model/kubeadm/kubeconfig";
import { lifetimeMinutes } from "../model/kubeadm/renewal";
import { policySettings } from "../model/network-policy";
import { nodeFilesDigest } from "../model/node-scripts";
import { issuersRecord } from "../model/record";
import { listReleases } from "../model/releases";
import type { Access, BackupSettings, ControlPlaneInput, Restore, WantedNode } from "../model/step-inputs";
import type { Plan } from "../resolve/plan";
import type { Repairs } from "./drift";
import { hostSettings } from "./host";
import { createMachines } from "./machines";
import { epoch, once, step } from "./step";

/** The control-plane machines, the one `kubeadm init`, a restore, and the step that upgrades, joins and configures them. */
export class ControlPlane extends Component {
  readonly nodes: pulumi.Output<WantedNode[]>;
  readonly role: NodeRole;
  readonly certSans: pulumi.Output<string[]>;
  /** The cluster's name in kubeconfigs and in Argo CD. */
  readonly clusterName: string;
  readonly apiEndpoint: pulumi.Output<string>;
  /** That of the current context in kubeconfigs. */
  readonly currentHost: pulumi.Output<string>;
  readonly kubeconfig: pulumi.Output<string>;
  /** Without `api.dnsName`, which may not resolve yet. */
  readonly providerKubeconfig: pulumi.Output<string>;
  readonly access: pulumi.Output<Access>;
  readonly bootstrap: command.local.Command;
  /** The UID of the `kube-system` namespace. */
  readonly clusterUid: pulumi.Output<string>;
  readonly epoch: pulumi.Output<string>;
  readonly input: pulumi.Output<ControlPlaneInput>;
  /** Done when every control plane has joined and the API answers through `providerKubeconfig`. */
  readonly converged: pulumi.Resource;
  /** Done when the API may be used. A cluster made from nothing need not wait for its other control planes. */
  readonly serving: pulumi.Resource;
  /** With `restore`, done when the snapshot's data is in place. */
  readonly restored?: pulumi.Resource;
  readonly backups?: pulumi.Output<BackupSettings>;

  constructor(name: string, foundation: Foundation & { repairs: Repairs }, opts?: pulumi.ComponentResourceOptions) {
    super("ControlPlane", name, opts);
    const { plan, pki, internalApi, repairs } = foundation;
    const publicApi = userFacingLoadBalancer(foundation);
    const { spec } = plan;
    const { dnsName, hostedZoneId, extraSans } = spec.api;
    const { nodes, ready: machines, roleOf } = createMachines(name, "control-plane", foundation, this);
    const ready = [...machines, ...recordIssuer(name, foundation, this)];
    const hosts = apiHosts(foundation);

    this.nodes = nodes;
    this.role = roleOf("control-plane");
    this.certSans = pulumi
      .all([internalApi.dnsName, publicApi.dnsName, ...publicApi.elasticIps])
      .apply((own) => [...new Set([...own, ...(dnsName ? [dnsName] : []), ...extraSans])]);
    this.clusterName = plan.clusterId.replaceAll("/", "-");
    this.apiEndpoint = pulumi.output(dnsName ?? publicApi.dnsName).apply(apiUrl);
    // The current context must work, so it uses the name only if the stack makes the record.
    const current = hostedZoneId ? "dns" : "public";
    this.currentHost = pulumi.output((hostedZoneId && dnsName) || publicApi.dnsName);
    this.kubeconfig = pulumi
      .output({ hosts, admin: pki.admin })
      .apply(({ hosts, admin }) => adminKubeconfig(this.clusterName, { ...hosts, dns: dnsName }, admin, current));
    this.providerKubeconfig = pulumi
      .output({ hosts, admin: pki.admin })
      .apply(({ hosts, admin }) => providerKubeconfig(adminKubeconfig(this.clusterName, hosts, admin)));
    const reach = pulumi.secret({
      ...sshAccess(foundation),
      admin: pki.admin,
      etcdClient: pki.etcdClient,
      hosts,
      controlPlanes: nodes,
      software: softwareOf(spec),
      eventsEtcd: spec.controlPlane.eventsEtcd,
      lifetimeMinutes: lifetimeMinutes(spec),
      keyring: hasRotated(foundation) ? pki.keyring : undefined,
    });
    this.access = pulumi.all([reach, hostSettings(foundation)]).apply(([first, rest]) => ({ ...first, ...rest }));
    this.backups = foundation.backups?.bucket.apply((bucket) => ({
      bucket,
      region: plan.region,
      everyMinutes: spec.backups.everyMinutes,
    }));
    const desired = pulumi
      .output({
        access: this.access,
        certSans: this.certSans,
        keys: pki.files,
        keysDigest: pki.digest,
        backups: this.backups,
        issuer: foundation.podIdentity?.issuer.url,
      })
      .apply(({ issuer, ...rest }) => ({
        ...rest,
        signing: withIssuers(spec, issuer, plan.record?.issuers?.urls ?? []),
      }))
      .apply(({ access, certSans, keys, keysDigest, backups, signing }) => ({
        backups,
        ...access,
        certSans,
        keysDigest,
        nodeFiles: nodeFilesDigest(),
        clusterConfiguration: clusterConfiguration(signing, access.hosts.internal, certSans),
        laxConfiguration: clusterConfiguration(signing, access.hosts.internal, certSans, false),
        etcdQuotaBytes: quotaBytes(spec),
        policies: policySettings(spec),
        files: { ...keys, ...patches(spec), ...apiServerParts(spec).files },
      }));

    const restore = restoreOf(plan);
    const releases = listReleases(spec).map(({ name, namespace }) => ({ name, namespace }));
    const first = desired.apply((state) => ({ ...state, existed: plan.existed, restore, releases }));
    const child = { parent: this, dependsOn: ready };
    this.bootstrap = step(name, "bootstrap", first, [], { ...child, ...once });
    this.clusterUid = pulumi.unsecret(this.bootstrap.stdout);
    // For a restore or a repair every step must run, though no machine has changed. So must they for an edit of
    // flannel, whose fault may have silenced the webhooks that Helm has to get past.
    this.epoch = epoch(
      `${name}-control-plane`,
      pulumi
        .all([desired, repairs.count])
        .apply(([state, count]) => ({ ...state, restored: spec.restore?.id, repairs: count, flannel: spec.flannel })),
      { parent: this, dependsOn: [repairs.recorded] },
    );
    const input = pulumi.all([desired, this.clusterUid]).apply(([state, clusterUid]) => ({ ...state, clusterUid }));
    this.input = input;
    if (spec.restore) {
      const order = input.apply((state) => ({ ...state, restore }));
      this.restored = step(`${name}-${spec.restore.id}`, "restore", order, [this.epoch], { ...child, ...once });
    }
    const dependsOn = [...ready, ...(this.restored ? [this.restored] : [])];
    this.converged = step(name, "control-plane", input, [this.epoch], { parent: this, dependsOn });
    // On second interfaces a join waits for any flannel that is there, so a broken one would block its own mending.
    this.serving = plan.fromNothing && spec.network.advertiseOn === "primary" ? this.bootstrap : this.converged;
    this.registerOutputs();
  }
}

function restoreOf({ spec: { restore }, region, oldMembers }: Plan): Restore | undefined {
  return restore && oldMembers && { ...restore, region: restore.region ?? region, oldMembers };
}

/** No API server may sign before the issuer has its key, or before a revert would know that tokens can name it. */
function recordIssuer(name: string, { plan, podIdentity }: Foundation, parent: pulumi.Resource): pulumi.Resource[] {
  const urls = [...(plan.record?.issuers?.urls ?? []), ...(podIdentity ? [podIdentity.issuer.url] : [])];
  if (urls.length === 0) return [];
  const recorded = writeRecord(name, plan.clusterId, "issuers", pulumi.all(urls).apply(issuersRecord), { parent });
  return podIdentity ? [recorded, podIdentity] : [recorded];
}

/** A stack that restores a rotated cluster may be given a snapshot from before, with the old keys in its data. */
function hasRotated({ generations, plan: { recovered } }: Foundation): boolean {
  return generations.highest > 0 || (!pulumi.Output.isInstance(recovered) && recovered?.lineage !== undefined);
}
