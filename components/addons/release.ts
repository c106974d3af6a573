import * as kubernetes from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import { chartDigest } from "../checks/charts/digest";
import { mergeValues } from "../model/chart-values";
import type { ReleaseSpec } from "../model/releases";
import type { Spec } from "../model/settings";
import type { Credentials } from "../model/step-inputs";
import { releasesWithSecrets } from "../resolve/rendering";
import { listPendingPods, watchRelease } from "./pending-pods";

export interface AddonArgs {
  spec: Spec;
  provider: kubernetes.Provider;
  /** When this is deleted too, the add-on's objects are not: destroy then needs no live cluster. */
  clusterLifetime: pulumi.Resource;
  /** Where to ask why a release is timing out. */
  api: pulumi.Output<{ host: string; admin: Credentials }>;
}

export function childOptions(parent: pulumi.Resource, args: AddonArgs): pulumi.CustomResourceOptions {
  return { parent, provider: args.provider, deletedWith: args.clusterLifetime };
}

function login({ username, password }: ReleaseSpec): Record<"username" | "password", pulumi.Output<string>> {
  return { username: pulumi.secret(username as string), password: pulumi.secret(password as string) };
}

/** Where a release's chart comes from, and its values with the user's on top. */
export function chartArgs(release: ReleaseSpec): kubernetes.helm.v3.ReleaseArgs {
  const { name, namespace, chart, repo, version, defaults, password } = release;
  const values = pulumi.output(release.values).apply((own) => mergeValues(defaults, own));
  const empty = pulumi.unsecret(values.apply((all) => Object.keys(all).length === 0 || undefined));
  const digest = chartDigest(release, ".");
  return {
    name,
    namespace,
    chart,
    ...((repo || password) && { repositoryOpts: { ...(repo && { repo }), ...(password && login(release)) } }),
    version,
    values,
    // An upgrade that is given no values at all keeps the last ones.
    resetValues: empty as pulumi.Output<boolean>,
    maxHistory: 10,
    // The provider compares only its inputs, and would pass over an edit of a local chart.
    ...(digest && { description: `Chart files ${digest}` }),
  };
}

/** A release that Helm waits for. It starts when `dependsOn` and the parent's dependencies are done. */
export function install(
  name: string,
  release: ReleaseSpec,
  parent: pulumi.Resource,
  args: AddonArgs,
  dependsOn: pulumi.Resource[] = [],
): pulumi.Resource {
  const inputs = { ...chartArgs(release), createNamespace: true, timeout: release.timeoutSeconds };
  const resource = new kubernetes.helm.v3.Release(name, inputs, { ...childOptions(parent, args), dependsOn });
  if (pulumi.runtime.isDryRun()) return resource;
  const finished = new AbortController();
  resource.urn.apply(() => finished.abort());
  const earlier = pulumi.all(dependsOn.map(({ urn }) => urn));
  pulumi.all([args.api, parent.urn, inputs.values, earlier]).apply(([{ host, admin }]) => {
    // A message about the release itself would be held back until the release had been made.
    const report = (message: string): void => void pulumi.log.warn(message, parent);
    void watchRelease(
      release,
      () => Promise.all([listPendingPods(host, admin), releasesWithSecrets(args.spec)]),
      report,
      finished.signal,
    );
  });
  return resource;
}
