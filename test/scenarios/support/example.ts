// A copy of an example, as a project of its own with the stack `dev`.
import assert from "node:assert/strict";
import { cpSync, existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parse, stringify } from "yaml";
import { succeeds } from "./stack";

export const checkout = process.cwd();

export const { "kubeadm-aws:mirrors": mirrors } = parse(readFileSync("Pulumi.lab.yaml", "utf8")).config;

/** Where a TypeScript program finds the checkout as its package, and the checkout's packages. */
export function besideThePackage(): string {
  const outer = join(process.env.TMPDIR ?? "", "examples");
  const inner = join(outer, "projects");
  if (existsSync(inner)) return inner;
  for (const folder of [inner, join(outer, "node_modules")]) mkdirSync(folder, { recursive: true });
  symlinkSync(checkout, join(outer, "node_modules/pulumi-kubeadm-aws"));
  symlinkSync(join(checkout, "node_modules"), join(inner, "node_modules"));
  return inner;
}

export async function enterExample(name: string, folder: string, config: object, stack = "dev"): Promise<void> {
  cpSync(join(checkout, "examples", name), folder, { recursive: true });
  process.chdir(folder);
  writeFileSync(`Pulumi.${stack}.yaml`, stringify({ config: { "aws:region": "us-east-1", ...config } }));
  await succeeds("stack", "init", stack);
}

/** Returns what reverts the edit. */
export function rewrite(file: string, from: string, to: string): () => void {
  const before = readFileSync(file, "utf8");
  assert.equal(before.split(from).length, 2, `${file} must have this once: ${from}`);
  writeFileSync(
    file,
    before.replace(from, () => to),
  );
  return () => writeFileSync(file, before);
}

export interface Planned {
  /** `OPERATION KIND NAME` for each resource that changes. */
  changes: string[];
  said: string;
  json: string;
}

export async function planned(): Promise<Planned> {
  const output = await succeeds("preview", "--json");
  const json = output.slice(output.search(/^\{/m), output.lastIndexOf("}") + 1);
  const { steps, diagnostics = [] } = JSON.parse(json);
  const changes = steps
    .filter(({ op }: { op: string }) => op !== "same" && op !== "read")
    .map(({ op, urn }: { op: string; urn: string }) => `${op} ${urn.replace(/^.*?::.*?::[^ ]*?(\w+)::/, "$1 ")}`);
  return { changes, said: diagnostics.map(({ message }: { message: string }) => message).join("\n"), json };
}
