import * as pulumi from "@pulumi/pulumi";
import { Component } from "../component";
import { softwareOf } from "./cloud-init";
import { clusterConfiguration, patches } from "./cluster-configuration";
import { adminKubeconfig, apiUrl } from "./kubeconfig";
import { createMachines, type Foundation } from "./machines";
import { lifetimeMinutes } from "./renewal";
import { epoch, step } from "./step";
import type { Access, WantedNode } from "./step-inputs";

/** The control-plane machines, the one `kubeadm init`, and the step that joins and configures them. */
export class ControlPlane extends Component {
  readonly nodes: pulumi.Output<WantedNode[]>;
  readonly certSans: pulumi.Output<string[]>;
  /** The cluster's name in kubeconfigs and in Argo CD. */
  readonly clusterName: string;
  readonly apiEndpoint: pulumi.Output<string>;
  readonly kubeconfig: pulumi.Output<string>;
  /** Without `api.dnsName`, which may not resolve yet. */
  readonly directKubeconfig: pulumi.Output<string>;
  readonly access: pulumi.Output<Access>;
  /** The UID of the `kube-system` namespace. */
  readonly clusterUid: pulumi.Output<string>;
  readonly epoch: pulumi.Output<string>;
  /** Done when every control plane has joined and the API answers through `directKubeconfig`. */
  readonly converged: pulumi.Resource;

  constructor(name: string, foundation: Foundation, opts?: pulumi.ComponentResourceOptions) {
    super("ControlPlane", name, opts);
    const { plan, pki, internalApi, publicApi } = foundation;
    const { spec } = plan;
    const { dnsName, hostedZoneId, extraSans } = spec.api;
    const { nodes, ready } = createMachines(name, "control-plane", foundation, this);
    const hosts = pulumi.output({ public: publicApi.dnsName, internal: internalApi.dnsName });

    this.nodes = nodes;
    this.certSans = pulumi
      .all([internalApi.dnsName, publicApi.dnsName, ...publicApi.elasticIps])
      .apply((own) => [...new Set([...own, ...(dnsName ? [dnsName] : []), ...extraSans])]);
    this.clusterName = plan.clusterId.replaceAll("/", "-");
    this.apiEndpoint = pulumi.output(dnsName ?? publicApi.dnsName).apply(apiUrl);
    const kubeconfig = (dns?: string, current?: "dns"): pulumi.Output<string> =>
      pulumi
        .output({ hosts, admin: pki.admin })
        .apply(({ hosts, admin }) => adminKubeconfig(this.clusterName, { ...hosts, dns }, admin, current));
    // The current context must work, so it uses the name only if the stack makes the record.
    this.kubeconfig = kubeconfig(dnsName, hostedZoneId ? "dns" : undefined);
    this.directKubeconfig = kubeconfig();
    this.access = pulumi.secret({
      sshPrivateKey: pki.sshKey.privateKeyOpenssh,
      admin: pki.admin,
      etcdClient: pki.etcdClient,
      hosts,
      controlPlanes: nodes,
      software: softwareOf(spec),
      eventsEtcd: spec.controlPlane.eventsEtcd,
      lifetimeMinutes: lifetimeMinutes(spec),
    });
    const desired = pulumi
      .output({ access: this.access, certSans: this.certSans, keys: pki.files, keysDigest: pki.digest })
      .apply(({ access, certSans, keys, keysDigest }) => ({
        ...access,
        certSans,
        keysDigest,
        clusterConfiguration: clusterConfiguration(spec, access.hosts.internal, certSans),
        files: { ...keys, ...patches() },
      }));

    const first = desired.apply((state) => ({ ...state, existed: plan.existed }));
    const bootstrap = step(name, "bootstrap", first, [], {
      parent: this,
      dependsOn: ready,
      // It runs once in the stack's life.
      ignoreChanges: ["create", "environment", "interpreter", "stdin", "logging", "addPreviousOutputInEnv"],
    });
    this.clusterUid = pulumi.unsecret(bootstrap.stdout);
    this.epoch = epoch(`${name}-control-plane`, desired, { parent: this });
    const input = pulumi.all([desired, this.clusterUid]).apply(([state, clusterUid]) => ({ ...state, clusterUid }));
    this.converged = step(name, "control-plane", input, [this.epoch], { parent: this, dependsOn: ready });
    this.registerOutputs();
  }
}
