import * as pulumi from "@pulumi/pulumi";
import { SupportsFeatureRequest } from "@pulumi/pulumi/proto/resource_pb";

/** An engine does not tell its version, so this asks for the first feature that came after the fix. */
function engineCanMove(): Promise<boolean> {
  const request = new SupportsFeatureRequest().setId("resourceHooks");
  return new Promise((resolve) =>
    pulumi.runtime.getMonitor()?.supportsFeature(request, (_, reply) => resolve(reply?.getHassupport() === true)),
  );
}

/** Before 3.138, Pulumi leaves the old URNs in `deletedWith` when it follows an alias, and then cannot read its state. */
export async function refuseUnsafeAliases({ aliases = [] }: pulumi.ResourceOptions): Promise<void> {
  if (aliases.length === 0 || (await engineCanMove())) return;
  throw new pulumi.RunError(
    "aliases: An older Pulumi can break the stack's state when it moves a Cluster. Use Pulumi 3.185 or newer.",
  );
}
