import * as pulumi from "@pulumi/pulumi";

/** What an output holds, as a promise that also settles in a preview. It is undefined while the value is unknown. */
export async function peek<Value>(output: pulumi.Output<Value>): Promise<Value | undefined> {
  let seen: Value | undefined;
  // `apply` skips an unknown value without a sign. Asking about its result is the public way to wait for either end.
  await pulumi.isSecret(output.apply((value) => void (seen = value)));
  return seen;
}
