import type * as pulumi from "@pulumi/pulumi";
import type { Spec } from "../model/settings";
import { epoch, step } from "./step";
import type { Workers } from "./workers";

/** These never reach the cluster, and a dead one must not keep them from changing. */
const outsideSettings = ["deletionProtection", "checks", "tags", "alerts", "unwritten", "standIns"];

/** The step that ends an `up` by testing pods, Services and DNS. Any other edit, or a repair, makes it run. */
export function verifyNetwork(
  name: string,
  spec: Spec,
  { input, epochs }: Workers,
  opts: pulumi.CustomResourceOptions,
): pulumi.Resource {
  const settings = Object.entries(spec).filter(([key]) => !outsideSettings.includes(key));
  // The keys in `input` keep the digest from giving away a short secret of the settings.
  const edited = epoch(`${name}-verify`, { settings, input }, { parent: opts.parent });
  return step(name, "verify", input, [...epochs, edited], opts);
}
