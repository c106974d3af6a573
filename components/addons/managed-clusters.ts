import { createHash } from "node:crypto";
import * as kubernetes from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import { Component } from "../component";
import { step } from "../kubeadm/step";
import { argocdNamespace as namespace } from "../model/releases";
import type { Spec } from "../model/settings";
import type { ReachInput } from "../model/step-inputs";
import type { ClusterOutputs } from "../outputs";
import { ClusterReference } from "../reference";
import { type AddonArgs, childOptions } from "./release";

export interface ManagedClustersArgs extends AddonArgs {
  /** By stack. */
  clusters: Map<string, ClusterOutputs>;
  hub: pulumi.Output<ReachInput["hub"]>;
}

/** Reads the stacks of `argocd.clusters`, and refuses one that cannot be managed. */
export async function readManagedClusters(
  name: string,
  spec: Spec,
  opts: pulumi.ComponentResourceOptions,
): Promise<Map<string, ClusterOutputs>> {
  const read = async (stack: string): Promise<[string, ClusterOutputs]> => {
    const { present, outputs } = new ClusterReference(`${name}-${stack}`, { stack }, opts);
    if ((await present).includes("argocdCluster")) return [stack, outputs];
    const fix = "Set argocd.remoteManagement there and run `pulumi up`, or take it out of this list.";
    throw new pulumi.RunError(`argocd.clusters: ${stack} does not let itself be managed. ${fix}`);
  };
  return new Map(await Promise.all([...new Set(spec.argocd.clusters)].map(read)));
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
