// The project's folder as the lab sees it: the checkout's own folders, and copies of its top-level files.
// So Pulumi may write stack files freely, and an edit to the source is still seen at once.
import { copyFileSync, mkdirSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { PROJECT, STATE } from "../paths";
import { run } from "../process";

const CHECKOUT = "/run/lab/checkout";
const STACK_FILE = /^Pulumi\..+\.ya?ml$/;

export class Workspace {
  /** When each entry of the checkout had last been changed, as of its copy. */
  private readonly seen = new Map<string, number>();

  async create(): Promise<void> {
    const copy = join(STATE, "project");
    for (const folder of [CHECKOUT, copy]) mkdirSync(folder);
    await run(["mount", "--rbind", PROJECT, CHECKOUT]);
    // Filled before it is put in place, because the lab's own code is in it.
    await this.sync(copy);
    await run(["mount", "--rbind", copy, PROJECT]);
    process.chdir(PROJECT);
  }

  async sync(copy = PROJECT): Promise<void> {
    for (const name of readdirSync(CHECKOUT)) {
      const [from, to] = [join(CHECKOUT, name), join(copy, name)];
      const stats = statSync(from, { throwIfNoEntry: false });
      const known = this.seen.get(name);
      if (stats?.isDirectory() && known === undefined) {
        mkdirSync(to, { recursive: true });
        await run(["mount", "--rbind", from, to]);
      } else if (stats?.isFile() && (known === undefined || (known !== stats.ctimeMs && !STACK_FILE.test(name)))) {
        copyFileSync(from, to);
      }
      if (stats) this.seen.set(name, stats.ctimeMs);
    }
  }
}
