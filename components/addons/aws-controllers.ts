import * as kubernetes from "@pulumi/kubernetes";
import type * as pulumi from "@pulumi/pulumi";
import { Component } from "../component";
import { ebsController } from "../model/aws-addons-values";
import { cloudControllerRelease, ebsCsiRelease } from "../model/releases";
import { type AddonArgs, chartArgs, childOptions, install } from "./release";

export interface AwsControllersArgs extends AddonArgs {
  clusterId: string;
}

/** The cloud controller and the EBS CSI driver, each if it is on. */
export class AwsControllers extends Component {
  constructor(name: string, args: AwsControllersArgs, opts?: pulumi.ComponentResourceOptions) {
    super("AwsControllers", name, opts);
    const { spec } = args;
    if (spec.addons.cloudController) install(`${name}-cloud-controller`, cloudControllerRelease(spec), this, args);
    if (spec.addons.ebsCsi) installEbsCsi(`${name}-ebs-csi`, args, childOptions(this, args));
    this.registerOutputs();
  }
}

/** The chart has no value that puts its controller in the host's network, which alone reaches the role's credentials. */
function installEbsCsi(
  name: string,
  { spec, clusterId }: AwsControllersArgs,
  opts: pulumi.CustomResourceOptions,
): void {
  const release = ebsCsiRelease(spec, clusterId);
  // Helm must not wait, since the controller is not ready until it is patched.
  const installed = new kubernetes.helm.v3.Release(name, { ...chartArgs(release), skipAwait: true }, opts);
  new kubernetes.apps.v1.DeploymentPatch(
    name,
    {
      metadata: { name: ebsController, namespace: release.namespace },
      // The chart never sets this field, so its upgrades keep it. It also makes the pod use the host's resolver.
      spec: { template: { spec: { hostNetwork: true } } },
    },
    { ...opts, dependsOn: [installed] },
  );
}
