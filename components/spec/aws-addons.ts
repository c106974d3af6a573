// The settings of the controllers that give a cluster AWS load balancers and volumes.
import { z } from "zod";
import { flannel } from "./addon-settings";
import { chartVersion, flag } from "./fields";

const release = (version: string): typeof flannel =>
  flannel.extend({
    chartVersion: chartVersion.default(version).describe("Pin it, so that no release of this program changes it."),
  });

export const addons = z.strictObject({
  cloudController: flag
    .default(false)
    .describe("Installs the AWS cloud controller, which makes a load balancer for each Service of type LoadBalancer."),
  cloudControllerRelease: release("0.0.11").prefault({}),
  ebsCsi: flag
    .default(false)
    .describe("Installs the EBS CSI driver, with `gp3` as the default StorageClass. Its volumes are encrypted."),
  ebsCsiRelease: release("2.64.0").prefault({}),
});
