import * as pulumi from "@pulumi/pulumi";

/** The base of every part. Type tokens are `kubeadm-aws:index:KIND`, and are part of the stored format. */
export abstract class Component extends pulumi.ComponentResource {
  protected constructor(kind: string, name: string, opts?: pulumi.ComponentResourceOptions) {
    // No inputs are recorded: they hold keys.
    super(`kubeadm-aws:index:${kind}`, name, {}, opts);
  }
}

/** Looks up a key that the caller has already made sure of. */
export function known<Key, Value>(map: Map<Key, Value>, key: Key): Value {
  const value = map.get(key);
  if (value === undefined) throw new RangeError(`${String(key)} is not one of ${[...map.keys()].join(", ")}.`);
  return value;
}
