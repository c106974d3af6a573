import { createHash } from "node:crypto";
import * as kubernetes from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import { Component } from "../component";
import { step } from "../kubeadm/step";
import { argocdNamespace as namespace } from "../model/releases";
import { holdsStandIn, type Spec } from "../model/settings";
import type { ReachInput } from "../model/step-inputs";
import { ClusterReference, type ReferencedOutputs } from "../reference";
import { type AddonArgs, childOptions } from "./release";

export interface ManagedClustersArgs extends AddonArgs {
  /** By stack. */
  clusters: Map<string, ReferencedOutputs>;
  hub: pulumi.Output<ReachInput["hub"]>;
}

/** Reads the stacks of `argocd.clusters`, and refuses one that cannot be managed. */
export async function readManagedClusters(
  name: string,
  spec: Spec,
  opts: pulumi.ComponentResourceOptions,
): Promise<Map<string, ReferencedOutputs>> {
  const read = async (stack: string): Promise<[string, ReferencedOutputs]> => {
    const { present, outputs } = new ClusterReference(`${name}-${stack}`, { stack }, opts);
    if ((await present).includes("argocdCluster")) return [stack, outputs];
    const fix = "Set argocd.remoteManagement there and run `pulumi up`, or take it out of this list.";
    throw new pulumi.RunError(`argocd.clusters: ${stack} does not let itself be managed. ${fix}`);
  };
  const stacks = [...new Set(spec.argocd.clusters)].filter((stack) => !holdsStandIn(spec, stack));
  return new Map(await Promise.all(stacks.map(read)));
}

/** Registers other stacks' clusters with this Argo CD, and then tests that its pods can reach them. */
export class ManagedClusters extends Component {
  constructor(name: string, args: ManagedClustersArgs, opts?: pulumi.ComponentResourceOptions) {
    super("ManagedClusters", name, opts);
    const clusters = [...args.clusters];
    const secrets = clusters.map(
      ([stack, { argocdCluster }]) =>
        new kubernetes.core.v1.Secret(
          `${name}-${stack}`,
          {
            metadata: { name: secretName(stack), namespace, labels: { "argocd.argoproj.io/secret-type": "cluster" } },
            stringData: pulumi.secret(argocdCluster.apply((keys) => ({ ...keys }))),
          },
          childOptions(this, args),
        ),
    );
    const targets = clusters.map(([stack, { argocdCluster, caCertificate, internalApiEndpoint }]) =>
      pulumi.all([argocdCluster, caCertificate, internalApiEndpoint]).apply(([keys, ca, internal]) => {
        const server = keys?.server ?? "";
        return { stack, server, ca, internal: server === internal };
      }),
    );
    const input = pulumi.output({ hub: args.hub, namespace, targets });
    step(name, "reach", input, [], { parent: this, dependsOn: secrets });
    this.registerOutputs();
  }
}

/** Stack names allow more than Kubernetes names do, so the digest keeps two that look alike apart. */
function secretName(stack: string): string {
  const readable = stack.replace(/.*\//, "").replace(/\W|_/g, "-").toLowerCase();
  return `cluster-${readable}-${createHash("sha256").update(stack).digest("hex").slice(0, 8)}`;
}
