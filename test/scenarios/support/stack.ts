// The stack `lab`, driven as a user drives it: by editing its file and running pulumi.
import assert from "node:assert/strict";
import type { ChildProcess } from "node:child_process";
import { appendFileSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { parseDocument } from "yaml";
import type { OutputValues } from "../../../components/types";
import { deploymentOf } from "../../../scripts/cli/deployment";
import type { Inventory } from "../../lab/cloud/inventory";
import { attempt, lab, onNode, type Result, run } from "./run";

/** A scenario that selects another stack names it in PULUMI_STACK. */
const file = () => `Pulumi.${process.env.PULUMI_STACK ?? "lab"}.yaml`;

/** Everything that pulumi has shown its user. */
export const transcript: string[] = [];

const keysOf = (path: string) => ["config", ...`kubeadm-aws:${path}`.split(".")];

/** What the stack file has at a dotted path. */
export const setting = (path: string) => parseDocument(readFileSync(file(), "utf8")).getIn(keysOf(path));

/** Sets each dotted path, or removes it if its value is undefined. Returns what reverts the edit. */
export function edit(changes: Record<string, unknown>): () => void {
  const edited = file();
  const before = readFileSync(edited, "utf8");
  const document = parseDocument(before);
  for (const [path, value] of Object.entries(changes)) {
    const keys = keysOf(path);
    if (value !== undefined) document.setIn(keys, document.createNode(value));
    else if (document.hasIn(keys)) document.deleteIn(keys);
  }
  writeFileSync(edited, document.toString());
  return () => writeFileSync(edited, before);
}

export async function pulumi(args: string[], watch?: (output: string, child: ChildProcess) => void): Promise<Result> {
  const log = process.env.LAB_TRANSCRIPT;
  let logged = 0;
  const result = await attempt("pulumi", [...args, "--non-interactive", "--color=never"], {
    watch: (output, child) => {
      if (log) appendFileSync(log, output.slice(logged));
      logged = output.length;
      watch?.(output, child);
    },
  });
  transcript.push(result.output);
  return result;
}

/** With the key by which the lab tells the preview role's calls from the deploying role's. */
export async function previewAsReader(): Promise<string> {
  const own = process.env.AWS_ACCESS_KEY_ID;
  process.env.AWS_ACCESS_KEY_ID = "preview";
  return succeeds("preview").finally(() => (process.env.AWS_ACCESS_KEY_ID = own));
}

export async function succeeds(...args: string[]): Promise<string> {
  const { status, output } = await pulumi(args);
  assert.equal(status, 0, `pulumi ${args.join(" ")} failed:\n${output.slice(-5000)}`);
  return output;
}

export async function fails(message: RegExp, ...args: string[]): Promise<string> {
  const { status, output } = await pulumi(args);
  assert.notEqual(status, 0, `pulumi ${args.join(" ")} should have failed:\n${output.slice(-3000)}`);
  assert.ok(message.test(output), `pulumi did not say ${message}:\n${output.slice(-5000)}`);
  return output;
}

const upArgs = ["up", "--yes", "--skip-preview"];
export const up = (...flags: string[]) => succeeds(...upArgs, ...flags);
export const upFails = (message: RegExp, ...flags: string[]) => fails(message, ...upArgs, ...flags);

export type Fault = (seen: RegExpExecArray, pulumi: ChildProcess) => Promise<unknown>;

/** Runs `up`, and strikes some seconds after it has printed `moment`. `struck` is false if it had ended by then. */
export async function upWithFault(moment: RegExp, seconds: number, fault: Fault) {
  let running = true;
  let strike: Promise<boolean> | undefined;
  const result = await pulumi(upArgs, (output, child) => {
    const seen = !strike && moment.exec(output);
    if (!seen) return;
    strike = sleep(seconds * 1000).then(async () => running && (await fault(seen, child), true));
  });
  running = false;
  const struck = (await strike) ?? false;
  if (result.status === null) await unlock();
  return { ...result, struck };
}

/** The runbook's first step for a Pulumi that was killed. */
async function unlock(): Promise<void> {
  await run("find", [fileURLToPath(process.env.PULUMI_BACKEND_URL ?? ""), "-name", "*.attrs", "-empty", "-delete"]);
  await succeeds("cancel", "--yes");
}

export async function interrupt(moment: RegExp, seconds: number, fault: Fault): Promise<void> {
  const { struck, status, output } = await upWithFault(moment, seconds, fault);
  assert.ok(struck && status !== 0, `up was not interrupted:\n${output.slice(-3000)}`);
}

export const killPulumi: Fault = async (_, child) => child.kill("SIGKILL");

/** Ends every SSH session of a machine, and leaves the commands that they started running. */
export const cutSshOn = (node: string) =>
  onNode(node, "for comm in $(grep -lsx sshd-session /proc/[0-9]*/comm); do kill -9 ${comm//[^0-9]}; done; true");

export const cutSsh: Fault = ([, node]) => cutSshOn(node);

export const powerCycle: Fault = async ([, node]) => {
  await lab("power-off", node);
  await sleep(3000);
  await lab("power-on", node);
};

/** Matches a step's line of progress, and captures the name of the Node. */
export const when = (doing: string, slot = String.raw`[a-z-]+-\d+`) => new RegExp(`(${slot}-i-[0-9a-f]+): ${doing}`);

/** The stack's and, over them, the Cluster's own, which have the keys too and are there after an `up` that failed. */
export async function outputs(): Promise<OutputValues> {
  const state = deploymentOf(JSON.parse(await run("pulumi", ["stack", "export", "--show-secrets"])));
  const owners = state.resources.filter(({ type }) => /^pulumi:pulumi:Stack$|:index:Cluster$/.test(type));
  return Object.assign({}, ...owners.map((owner) => owner.outputs));
}

export async function inventory(): Promise<Inventory> {
  return JSON.parse(await lab("inventory"));
}

export async function resources(...flags: string[]): Promise<{ urn: string; type: string; id?: string }[]> {
  return JSON.parse(await run("pulumi", ["stack", "export", ...flags])).deployment.resources ?? [];
}

/** Saves the kubeconfig where kubectl looks. Scenarios do so once, so it has to outlast every later change. */
export async function saveKubeconfig(): Promise<void> {
  writeFileSync(process.env.KUBECONFIG ?? "", (await outputs()).kubeconfig, { mode: 0o600 });
}

export function scratchFile(name: string, content: string): string {
  const path = join(process.env.TMPDIR ?? "", name);
  writeFileSync(path, content, { mode: 0o600 });
  return path;
}
