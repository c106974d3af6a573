import * as kubernetes from "@pulumi/kubernetes";
import type * as pulumi from "@pulumi/pulumi";
import { Component } from "../component";
import { flannelRelease } from "../model/releases";
import { type AddonArgs, chartArgs, childOptions } from "./release";

/** The pod network. */
export class Flannel extends Component {
  constructor(name: string, args: AddonArgs, opts?: pulumi.ComponentResourceOptions) {
    super("Flannel", name, opts);
    const release = flannelRelease(args.spec);
    const child = childOptions(this, args);
    const namespace = new kubernetes.core.v1.Namespace(
      `${name}-flannel`,
      { metadata: { name: release.namespace, labels: { "pod-security.kubernetes.io/enforce": "privileged" } } },
      child,
    );
    new kubernetes.helm.v3.Release(
      `${name}-flannel`,
      {
        ...chartArgs(release),
        namespace: namespace.metadata.name,
        // Helm would wait for the pod on a dead node for ever. The steps wait for new Nodes instead.
        skipAwait: true,
      },
      child,
    );
    this.registerOutputs();
  }
}
