// Transformations that a Cluster applies to everything under it.
import * as pulumi from "@pulumi/pulumi";
import { holdsStandIn } from "./model/settings";
import { isMap, mapValues } from "./model/tidy";
import type { Plan } from "./resolve/plan";

/** Text that was made from a stand-in becomes unknown, so that no provider or policy judges a made-up value. */
export function hideStandIns(planned: () => Plan | undefined): pulumi.ResourceTransformation {
  return ({ resource, props, opts }) => {
    const { spec, unknown } = planned() ?? {};
    if (!spec?.standIns || !unknown || !(resource instanceof pulumi.CustomResource)) return undefined;
    // Only the text itself, since `ignoreChanges` cannot reach into a map that is unknown as a whole.
    const hide = (value: unknown): unknown => {
      if (pulumi.Output.isInstance(value)) return value.apply(hide);
      if (Array.isArray(value)) return value.map(hide);
      if (isMap(value)) return mapValues(value, hide);
      return typeof value === "string" && holdsStandIn(spec, value) ? unknown : value;
    };
    return { props: mapValues(props, hide), opts };
  };
}

/** Older engines do not pass `retainOnDelete` on to children, and would delete what was meant to stay. */
export const retainChildren: pulumi.ResourceTransformation = ({ resource, props, opts }) =>
  resource instanceof pulumi.CustomResource
    ? { props, opts: { ...opts, retainOnDelete: opts.retainOnDelete ?? true } }
    : undefined;
