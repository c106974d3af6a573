// `pulumi new` and `pulumi package add` download each plugin that is not in Pulumi's cache, even one that is on PATH.
import assert from "node:assert/strict";
import { mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { run } from "../support/run";

export async function cachePlugin(name: string, version: string): Promise<void> {
  const home = process.env.PULUMI_HOME ?? assert.fail("The lab sets PULUMI_HOME.");
  const folder = join(home, `plugins/resource-${name}-v${version}`);
  mkdirSync(folder, { recursive: true });
  await run("ln", ["--symbolic", "--force", await run("which", [`pulumi-resource-${name}`]), folder]);
}

/** The lab's plugins, as the versions that the lock file in `folder` names. */
export async function cachePlugins(folder: string): Promise<void> {
  const { packages } = JSON.parse(readFileSync(join(folder, "package-lock.json"), "utf8"));
  for (const name of ["aws", "command", "kubernetes", "tls"]) {
    await cachePlugin(name, packages[`node_modules/@pulumi/${name}`].version);
  }
}
