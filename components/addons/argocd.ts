import * as kubernetes from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import { Component } from "../component";
import { argocdNamespace as namespace, argocdRelease } from "../model/releases";
import type { Spec } from "../model/settings";
import { type AddonArgs, childOptions, install } from "./release";

type RootApp = NonNullable<Spec["argocd"]["rootApp"]>;

/** Argo CD and its root Application. Its install hook needs a node to run on, so make it depend on the workers. */
export class ArgoCd extends Component {
  constructor(name: string, args: AddonArgs, opts?: pulumi.ComponentResourceOptions) {
    super("ArgoCd", name, opts);
    const { spec } = args;
    const child = childOptions(this, args);
    const release = install(`${name}-argocd`, argocdRelease(spec), this, args);
    const { rootApp } = spec.argocd;
    if (rootApp) {
      const credentials = repositorySecret(name, rootApp, { ...child, dependsOn: [release] });
      rootApplication(name, rootApp, { ...child, dependsOn: [release, ...credentials] });
    }
    this.registerOutputs();
  }
}

function repositorySecret(name: string, app: RootApp, opts: pulumi.CustomResourceOptions): pulumi.Resource[] {
  const { username, password, sshPrivateKey } = app;
  const given = Object.entries({ username, password, sshPrivateKey }).filter(([, value]) => value !== undefined);
  if (given.length === 0) return [];
  const credentials = Object.fromEntries(given) as Record<string, pulumi.Input<string>>;
  const args = {
    metadata: { name: "root-repository", namespace, labels: { "argocd.argoproj.io/secret-type": "repository" } },
    stringData: pulumi.secret({ type: "git", url: app.repoUrl, ...credentials }),
  };
  return [new kubernetes.core.v1.Secret(`${name}-root-repository`, args, opts)];
}

/** It has no finalizer, so removing the setting leaves the workloads running. */
function rootApplication(name: string, app: RootApp, opts: pulumi.CustomResourceOptions): pulumi.Resource {
  return new kubernetes.apiextensions.CustomResource(
    `${name}-root`,
    {
      apiVersion: "argoproj.io/v1alpha1",
      kind: "Application",
      metadata: { name: "root", namespace },
      spec: {
        project: "default",
        source: { repoURL: app.repoUrl, path: app.path, targetRevision: app.revision },
        destination: { server: "https://kubernetes.default.svc", namespace },
        syncPolicy: { automated: { prune: true, selfHeal: true } },
      },
    },
    opts,
  );
}
