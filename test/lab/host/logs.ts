import { existsSync, mkdirSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { debianProgram } from "../image/programs";
import { LOGS } from "../paths";
import { run } from "../process";
import { remove } from "./cache";

/** Copies the lab's logs, and each machine's /var/log with its journal as text. */
export async function keepLogs(destination: string, debian: string): Promise<void> {
  const journalctl = debianProgram(debian, "rootfs/usr/bin/journalctl");
  for (const name of readdirSync(LOGS)) {
    const journal = join(LOGS, name, "journal");
    if (!existsSync(journal)) continue;
    const print = [...journalctl, "--directory", journal, "--output", "short-precise"];
    // A machine that never got as far as a journal is no reason to lose the other logs.
    await run(["sh", "-c", '"$@" >"$0" 2>&1 || true', `${journal}.log`, ...print]);
    // These links point into the machine's own file system.
    await remove(journal, join(LOGS, name, "containers"), join(LOGS, name, "README"));
  }
  mkdirSync(destination, { recursive: true });
  await run(["cp", "--recursive", "--no-preserve=mode", `${LOGS}/.`, destination]);
}
