import * as kubernetes from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import { Component } from "../component";
import { generationName, type Generations } from "../model/key-generations";
import type { ArgoCdCluster } from "../types";
import { type AddonArgs, childOptions } from "./release";

export interface RemoteManagementArgs extends AddonArgs {
  clusterName: string;
  server: pulumi.Input<string>;
  caCertificate: pulumi.Input<string>;
  generations: Generations;
}

/** A ServiceAccount with which another Argo CD manages this cluster. Deleting or replacing its Secret revokes it. */
export class RemoteManagement extends Component {
  readonly argocdCluster: pulumi.Output<ArgoCdCluster>;

  constructor(name: string, args: RemoteManagementArgs, opts?: pulumi.ComponentResourceOptions) {
    super("RemoteManagement", name, opts);
    const [own, child] = [`${name}-remote-management`, childOptions(this, args)];
    // Not argocd-manager, which is the one that `argocd cluster add` makes.
    const account = { name: "kubeadm-aws-remote-management", namespace: "kube-system" };
    const subject = new kubernetes.core.v1.ServiceAccount(own, { metadata: account }, child);
    const binding = new kubernetes.rbac.v1.ClusterRoleBinding(
      own,
      {
        metadata: { name: account.name },
        roleRef: { apiGroup: "rbac.authorization.k8s.io", kind: "ClusterRole", name: "cluster-admin" },
        subjects: [{ kind: "ServiceAccount", ...account }],
      },
      child,
    );
    // The provider waits until Kubernetes has put the token in.
    const secretOf = (generation: number): kubernetes.core.v1.Secret =>
      new kubernetes.core.v1.Secret(
        generationName(own, generation),
        {
          type: "kubernetes.io/service-account-token",
          metadata: {
            namespace: account.namespace,
            annotations: { "kubernetes.io/service-account.name": account.name },
          },
        },
        { ...child, dependsOn: [subject, binding] },
      );
    const { current, trusted } = args.generations;
    // The hub has an earlier one until its own next `up`.
    for (const earlier of trusted.filter((generation) => generation < current)) secretOf(earlier);
    const { data } = secretOf(current);
    const config = pulumi.jsonStringify({
      bearerToken: data.apply(tokenIn),
      tlsClientConfig: { caData: pulumi.output(args.caCertificate).apply((pem) => btoa(pem)) },
    });
    this.argocdCluster = pulumi.secret({ name: args.clusterName, server: args.server, config });
    this.registerOutputs();
  }
}

function tokenIn(data: Record<string, string> | undefined): string {
  if (data?.token) return atob(data.token);
  throw new pulumi.RunError("argocd.remoteManagement: Its Secret has no token yet. Run `pulumi up --refresh`.");
}
