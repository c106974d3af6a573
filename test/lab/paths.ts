// Where the lab keeps things on the host.
import { join, resolve } from "node:path";

export const LAB = __dirname;
export const PROJECT = resolve(LAB, "../..");
export const CACHE = resolve(process.env.LAB_CACHE || "/var/cache/kubeadm-aws-lab");

/** What one run makes. It is beside the cache because machines' disks need a real file system. */
export const STATE = join(CACHE, "state");
export const LOGS = join(STATE, "logs");

/** The folders in the cache that a run uses. */
export interface Installed {
  tools: string;
  debian: string;
  artifacts: string;
}
