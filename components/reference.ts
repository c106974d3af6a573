import * as kubernetes from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import { Component } from "./component";
import { providerKubeconfig } from "./model/kubeadm/kubeconfig";
import { outputsShape } from "./model/interface";
import { isOperatorKey, type OperatorKey, operatorKeys } from "./model/outputs";
import type { Field } from "./model/shapes";
import type { ClusterOutputs } from "./outputs";
import type { OutputValues } from "./types";

export interface ClusterReferenceArgs {
  /** `ORGANIZATION/PROJECT/STACK`. With a bucket or a folder as the backend, the organization is `organization`. */
  stack: string;
}

/** Undefined until the other stack has been updated by a release that has them. Each new output goes here. */
const newer = ["roleArns", "pools"] as const;
type Newer = (typeof newer)[number];

export type ReferencedOutputs = Omit<ClusterOutputs, OperatorKey | Newer> & {
  readonly [Key in Newer]: pulumi.Output<OutputValues[Key] | undefined>;
};

type Name = keyof ReferencedOutputs;

const fields = outputsShape.fields.filter(({ key }) => !isOperatorKey(key));
const names = fields.map(({ key }) => key as Name);
const required = fields.filter(({ key, required }) => required && !newer.some((name) => name === key));

/**
 * The cluster of another stack.
 *
 * @example
 * const cluster = new ClusterReference("cluster", { stack: "organization/kubeadm-aws/prod" });
 * new kubernetes.core.v1.Namespace("shop", {}, { provider: cluster.provider });
 */
export class ClusterReference extends Component {
  readonly outputs: ReferencedOutputs;
  /** The outputs that the stack has. Fails, as each of them does, if it is not a cluster's. */
  readonly present: Promise<Name[]>;
  private made?: kubernetes.Provider;

  constructor(
    private readonly name: string,
    { stack }: ClusterReferenceArgs,
    opts?: pulumi.ComponentResourceOptions,
  ) {
    super("ClusterReference", name, opts);
    const reference = new pulumi.StackReference(name, { name: stack }, { parent: this });
    this.present = check(reference, stack);
    const read = ({ key, secret }: Field): pulumi.Output<unknown> => {
      const value = pulumi.output(this.present).apply(() => reference.getOutput(key));
      return secret ? pulumi.secret(value) : value;
    };
    this.outputs = Object.fromEntries(fields.map((field) => [field.key, read(field)])) as ReferencedOutputs;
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

async function check(reference: pulumi.StackReference, stack: string): Promise<Name[]> {
  const exported = async <Key extends string>(keys: readonly Key[]): Promise<Key[]> => {
    const details = await Promise.all(keys.map((key) => reference.getOutputDetails(key)));
    return keys.filter((_, i) => (details[i]?.value ?? details[i]?.secretValue ?? undefined) !== undefined);
  };
  const [present, keys] = await Promise.all([exported(names), exported(operatorKeys)]);
  if (keys.length > 0) {
    const fix = "Export `stackOutputs(cluster.outputs)` there, and run `pulumi up` in both.";
    void pulumi.log.warn(
      `${stack} exports ${keys.join(" and ")}, so this stack's state holds a copy. ${fix}`,
      reference,
    );
  }
  const missing = required.filter(({ key }) => !present.includes(key as Name));
  if (missing.length === 0) return present;
  if (missing.every(({ secret }) => secret)) {
    const fix = "Use credentials that can decrypt them; with a passphrase, both stacks need the same one.";
    throw new pulumi.RunError(`The secrets of the stack ${stack} cannot be read. ${fix}`);
  }
  throw new pulumi.RunError(
    `The stack ${stack} is not a kubeadm-aws cluster: it has no output ${missing
      .slice(0, 3)
      .map(({ key }) => key)
      .join(" or ")}. Check ` +
      "the name, and that `pulumi up` has succeeded there. A program of your own must export `stackOutputs(cluster.outputs)`.",
  );
}
