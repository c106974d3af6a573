import type * as pulumi from "@pulumi/pulumi";
import { Component } from "../component";
import { metricsServerRelease } from "../model/releases";
import { type AddonArgs, install } from "./release";

/** It verifies each kubelet against the cluster's CA. */
export class MetricsServer extends Component {
  constructor(name: string, args: AddonArgs, opts?: pulumi.ComponentResourceOptions) {
    super("MetricsServer", name, opts);
    install(`${name}-metrics-server`, metricsServerRelease(args.spec), this, args);
    this.registerOutputs();
  }
}
