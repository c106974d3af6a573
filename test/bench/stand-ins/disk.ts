import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Command } from "../../lab/process";

function root(): string {
  // Outside enter.sh's namespaces, the servers would listen on the host's own network.
  if (!process.env.BENCH_DISK) throw new Error('Declare this benchmark as "stand-ins", and use "npm run bench".');
  return process.env.BENCH_DISK;
}

/** A path of the machines, as it is seen from here. */
export const onDisk = (path: string): string => join(root(), path);

export const readDisk = (path: string): string => readFileSync(onDisk(path), "utf8");

export const onMachine = (...command: Command): Command => ["chroot", root(), ...command];
