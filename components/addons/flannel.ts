import * as kubernetes from "@pulumi/kubernetes";
import type * as pulumi from "@pulumi/pulumi";
import { Component } from "../component";
import { type AddonArgs, chartArgs, childOptions } from "./release";
import { flannelValues } from "./values";

const upstream = { chart: "flannel", repo: "https://flannel-io.github.io/flannel/" };

/** The pod network. */
export class Flannel extends Component {
  constructor(name: string, args: AddonArgs, opts?: pulumi.ComponentResourceOptions) {
    super("Flannel", name, opts);
    const { spec } = args;
    const child = childOptions(this, args);
    const namespace = new kubernetes.core.v1.Namespace(
      `${name}-flannel`,
      { metadata: { name: "kube-flannel", labels: { "pod-security.kubernetes.io/enforce": "privileged" } } },
      child,
    );
    new kubernetes.helm.v3.Release(
      `${name}-flannel`,
      {
        ...chartArgs(upstream, flannelValues(spec), spec.flannel, spec.mirrors.charts),
        name: "flannel",
        namespace: namespace.metadata.name,
        // Helm would wait for the pod on a dead node for ever. The workers step waits for new Nodes instead.
        skipAwait: true,
      },
      child,
    );
    this.registerOutputs();
  }
}
