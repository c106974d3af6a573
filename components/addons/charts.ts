import type * as pulumi from "@pulumi/pulumi";
import { Component } from "../component";
import { chartReleases } from "../model/releases";
import { type AddonArgs, install } from "./release";

/** The releases of `charts`, all at once. Their pods need nodes, so make it depend on the workers. */
export class Charts extends Component {
  constructor(name: string, args: AddonArgs, opts?: pulumi.ComponentResourceOptions) {
    super("Charts", name, opts);
    for (const release of chartReleases(args.spec)) install(`${name}-chart-${release.name}`, release, this, args);
    this.registerOutputs();
  }
}
