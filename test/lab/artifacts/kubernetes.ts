// Asks a conda prefix which Kubernetes it holds, so that no version is written down here.
import { execFileSync } from "node:child_process";
import { join } from "node:path";

export interface Kubernetes {
  /** The conda prefix. */
  prefix: string;
  /** Such as "1.34.3". */
  version: string;
  /** The images that its kubeadm pulls, with their tags. */
  images: string[];
}

export function inspectKubernetes(prefix: string): Kubernetes {
  const kubeadm = (...args: string[]): string =>
    execFileSync(join(prefix, "bin/kubeadm"), args, { encoding: "utf8" }).trim();
  const version = kubeadm("version", "--output=short").replace(/^v/, "");
  return { prefix, version, images: kubeadm("config", "images", "list", "--kubernetes-version", version).split("\n") };
}
