import * as pulumi from "@pulumi/pulumi";

/** For a look-up's `catch`. The provider's error does not name the setting that led to it. */
export function blame(path: string, message: string): (cause: Error) => never {
  return (cause) => {
    throw new pulumi.RunError(`${path}: ${message}\n${cause.message}`);
  };
}
