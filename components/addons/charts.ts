import type * as pulumi from "@pulumi/pulumi";
import { Component } from "../component";
import { chartReleases, earlierReleases } from "../model/releases";
import { type AddonArgs, install } from "./release";

/** The releases of `charts`, at once but for `dependsOn`. Their pods need nodes, so make it depend on the workers. */
export class Charts extends Component {
  constructor(
    name: string,
    args: AddonArgs & { argocd: pulumi.Resource | false },
    opts?: pulumi.ComponentResourceOptions,
  ) {
    super("Charts", name, opts);
    const installed = new Map(args.argocd ? [["argocd", args.argocd]] : []);
    const releases = chartReleases(args.spec).map((release) => ({
      release,
      earlier: [...earlierReleases(args.spec, release.path)],
    }));
    // A release waits for more than any that it waits for.
    for (const { release, earlier } of releases.toSorted((a, b) => a.earlier.length - b.earlier.length)) {
      const dependsOn = earlier.flatMap((path) => installed.get(path) ?? []);
      installed.set(release.path, install(`${name}-chart-${release.name}`, release, this, args, dependsOn));
    }
    this.registerOutputs();
  }
}
