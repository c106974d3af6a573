// Reads the files of an installed Pulumi SDK without loading it, which takes seconds.
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";

export function sdkFile(pkg: string, file: string): string {
  return readFileSync(join(dirname(require.resolve(`@pulumi/${pkg}/package.json`)), file), "latin1");
}

export const sdkVersion = (pkg: string): string => JSON.parse(sdkFile(pkg, "package.json")).version;
