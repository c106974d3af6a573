// Runs kubectl and helm against the provider's cluster.
import { randomInt, randomUUID } from "node:crypto";
import { openSync, unlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Properties } from "../host/properties";
import { run, type RunOptions } from "../host/run";
import { kubeconfigText, type Switch } from "./settings";

/** Returns standard output, and throws standard error. */
export type Tool = (args: string[], options?: Pick<RunOptions, "stdin" | "signal">) => Promise<string>;

export interface Cluster {
  kubectl: Tool;
  helm: Tool;
  isOn(name: Switch): boolean;
}

export async function runTool(argv: string[], options: RunOptions = {}): Promise<string> {
  const ran = await run(argv, options);
  if (ran.failure) throw new Error(ran.stderr.trim() || `${argv[0]}: ${ran.failure}`);
  return ran.stdout;
}

/** A file with no name. The real plugin keeps the kubeconfig that it works with in memory. */
function anonymousFile(text: string): number {
  const path = join(tmpdir(), randomUUID());
  const file = openSync(path, "wx+", 0o600);
  unlinkSync(path);
  writeFileSync(file, text);
  return file;
}

export async function connect(settings: Properties): Promise<Cluster> {
  // The real plugin makes this copy for Helm's sake, and never deletes it.
  writeFileSync(join(tmpdir(), `kubeconfig${randomInt(2 ** 32)}`), kubeconfigText(settings), { mode: 0o600 });
  const file = anonymousFile(kubeconfigText(settings));
  const tool = (program: string, contextFlag: string): Tool => {
    const flags = ["--kubeconfig=/dev/fd/3", ...(settings.context ? [`${contextFlag}=${settings.context}`] : [])];
    return (args, options) => runTool([program, ...flags, ...args], { ...options, file });
  };
  const isOn = (name: Switch): boolean => String(settings[name]) === "true";
  const kubectl = tool("kubectl", "--context");
  try {
    await kubectl(["get", "--raw=/api", "--request-timeout=15s"]);
    return { kubectl, helm: tool("helm", "--kube-context"), isOn };
  } catch (error) {
    // As in the real plugin, the verdict holds for the whole run, even if the cluster comes up a second later.
    const refuse: Tool = async () => {
      throw new Error(`configured Kubernetes cluster is unreachable: ${(error as Error).message}`);
    };
    return { kubectl: refuse, helm: refuse, isOn };
  }
}
