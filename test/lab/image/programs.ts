import { join } from "node:path";
import type { Command } from "../process";

/** Runs a program of the image's Debian on the host, with that Debian's libraries. `path` is under its folder. */
export function debianProgram(debian: string, path: string): Command {
  const system = join(debian, "rootfs/usr/lib/x86_64-linux-gnu");
  const libraries = [system, join(system, "systemd"), join(debian, "programs/usr/lib/x86_64-linux-gnu")];
  return [join(system, "ld-linux-x86-64.so.2"), "--library-path", libraries.join(":"), join(debian, path)];
}
