// A live stack, as its outputs or its resources describe it.
import { execFileSync } from "node:child_process";
import { readKubeconfig } from "../../components/model/kubeadm/kubeconfig";
import type { OutputValues } from "../../components/types";
import { Kubernetes } from "../remote/kubernetes";
import { systemIo } from "../remote/system";
import { clusterIn, type StackCluster } from "./state";

export function stackArgs(stack: string | undefined): string[] {
  return stack ? [`--stack=${stack}`] : [];
}

/** The JSON that `pulumi stack COMMAND` prints. */
export function readStack(stack: string | undefined, command: string, ...flags: string[]): unknown {
  let printed: string;
  try {
    // Pulumi keeps the terminal, to ask for a passphrase and to say what went wrong.
    printed = execFileSync("pulumi", ["stack", command, ...flags, ...stackArgs(stack)], {
      encoding: "utf8",
      stdio: ["inherit", "pipe", "inherit"],
      maxBuffer: 2 ** 28,
    });
  } catch {
    throw new Error(`\`pulumi stack ${command}\` failed. Install Pulumi, log in, and select a stack or pass --stack.`);
  }
  return JSON.parse(printed);
}

export function readOutputs(stack: string | undefined, name: string | undefined): OutputValues {
  const exported = name ? {} : (readStack(stack, "output", "--json", "--show-secrets") as Partial<OutputValues>);
  const outputs = exported.kubeconfig && exported.apiEndpoint ? exported : readCluster(stack, name).outputs;
  if (!outputs.kubeconfig || !outputs.apiEndpoint) throw new Error("This stack has no cluster. Run `pulumi up` first.");
  return outputs as OutputValues;
}

export function readCluster(stack: string | undefined, name: string | undefined): StackCluster {
  return clusterIn(readStack(stack, "export", "--show-secrets"), name);
}

export function connect({ kubeconfig }: OutputValues): Kubernetes {
  const { host, credentials } = readKubeconfig(kubeconfig);
  return new Kubernetes(systemIo, [host], credentials);
}
