import * as kubernetes from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import { Component } from "./component";
import { providerKubeconfig } from "./model/kubeadm/kubeconfig";
import type { ClusterOutputs, OutputValues } from "./outputs";

export interface ClusterReferenceArgs {
  /** `ORGANIZATION/PROJECT/STACK`. With a bucket or a folder as the backend, the organization is `organization`. */
  stack: string;
}

/** An output that a later release adds must be optional, since the other stack may not have been updated. */
const kinds: Record<keyof OutputValues, "plain" | "secret" | "optional" | "optional secret"> = {
  kubeconfig: "secret",
  apiEndpoint: "plain",
  internalApiEndpoint: "plain",
  caCertificate: "plain",
  clusterUid: "plain",
  certSans: "plain",
  advertiseIps: "plain",
  controlPlanes: "plain",
  workers: "plain",
  vpcId: "plain",
  subnetIds: "plain",
  securityGroupIds: "plain",
  egressIps: "plain",
  routeTableIds: "optional",
  bastionIp: "optional",
  podCidr: "plain",
  serviceCidr: "plain",
  kubernetesVersion: "plain",
  sshUser: "plain",
  sshPrivateKey: "secret",
  knownHosts: "plain",
  argocdCluster: "optional",
  backupBucket: "optional",
  recoveryBundle: "optional secret",
};
const names = Object.keys(kinds) as (keyof OutputValues)[];

/** The cluster of another stack. */
export class ClusterReference extends Component {
  readonly outputs: ClusterOutputs;
  /** The outputs that the stack has. Fails, as each of them does, if it is not a cluster's. */
  readonly present: Promise<(keyof OutputValues)[]>;
  private made?: kubernetes.Provider;

  constructor(
    private readonly name: string,
    { stack }: ClusterReferenceArgs,
    opts?: pulumi.ComponentResourceOptions,
  ) {
    super("ClusterReference", name, opts);
    const reference = new pulumi.StackReference(name, { name: stack }, { parent: this });
    this.present = check(reference, stack);
    const read = (key: keyof OutputValues): pulumi.Output<unknown> => {
      const value = pulumi.output(this.present).apply(() => reference.getOutput(key));
      return kinds[key].endsWith("secret") ? pulumi.secret(value) : value;
    };
    this.outputs = Object.fromEntries(names.map((key) => [key, read(key)])) as ClusterOutputs;
    this.registerOutputs();
  }

  /** Made on first use. What it has made is replaced only if the cluster is destroyed and built again. */
  get provider(): kubernetes.Provider {
    const { kubeconfig, clusterUid } = this.outputs;
    return (this.made ??= new kubernetes.Provider(
      this.name,
      { kubeconfig: kubeconfig.apply(providerKubeconfig), clusterIdentifier: clusterUid },
      { parent: this },
    ));
  }
}

async function check(reference: pulumi.StackReference, stack: string): Promise<(keyof OutputValues)[]> {
  const details = await Promise.all(names.map((key) => reference.getOutputDetails(key)));
  const present = names.filter((_, i) => (details[i]?.value ?? details[i]?.secretValue ?? undefined) !== undefined);
  const missing = names.filter((key) => !kinds[key].startsWith("optional") && !present.includes(key));
  if (missing.length === 0) return present;
  if (missing.every((key) => kinds[key] === "secret")) {
    const fix = "Use credentials that can decrypt them; with a passphrase, both stacks need the same one.";
    throw new pulumi.RunError(`The secrets of the stack ${stack} cannot be read. ${fix}`);
  }
  throw new pulumi.RunError(
    `The stack ${stack} is not a kubeadm-aws cluster: it has no output ${missing.slice(0, 3).join(" or ")}. Check ` +
      "the name, and that `pulumi up` has succeeded there. A program of your own must export all of `cluster.outputs`.",
  );
}
