// Build steps that are kept under a hash of their recipe.
import { spawn } from "node:child_process";
import { createHash, type Hash } from "node:crypto";
import { once } from "node:events";
import * as fs from "node:fs";
import { join } from "node:path";

const HOUR = 3_600_000;
const UNFINISHED = "unfinished-";

export interface Recipe {
  /** Files and folders that the step reads. */
  files?: string[];
  /** Anything else that decides the result. Another part's path will do, since it holds that part's hash. */
  values?: unknown;
}

function hashPath(hash: Hash, path: string): void {
  const stat = fs.statSync(path);
  if (stat.isDirectory()) {
    for (const name of fs.readdirSync(path).sort()) hashPath(hash.update(name), join(path, name));
  } else {
    // Reading a gigabyte of programs would slow every start.
    hash.update(stat.size > 1e6 ? `${stat.size} ${stat.mtimeMs}` : fs.readFileSync(path));
    hash.update(String(stat.mode & 0o100));
  }
}

/** Returns the folder that `build` fills. It gets its final name last, so a killed build never counts as done. */
export async function part(
  cache: string,
  name: string,
  recipe: Recipe,
  build: (out: string) => Promise<void> | void,
): Promise<string> {
  const hash = createHash("sha256").update(JSON.stringify(recipe.values ?? null));
  for (const file of recipe.files ?? []) hashPath(hash, file);
  const done = join(cache, `${name}-${hash.digest("hex").slice(0, 12)}`);

  if (!fs.existsSync(done)) {
    const started = Date.now();
    const out = fs.mkdtempSync(join(cache, UNFINISHED));
    try {
      fs.chmodSync(out, 0o755);
      await build(out);
      // Another process may have built the same part meanwhile.
      if (!fs.existsSync(done)) fs.renameSync(out, done);
    } finally {
      fs.rmSync(out, { recursive: true, force: true });
    }
    console.log(`artifacts: built ${name} in ${((Date.now() - started) / 1000).toFixed(1)} s`);
  }
  fs.utimesSync(done, new Date(), new Date());
  return done;
}

/** Deletes what killed builds left, and parts that no build has asked for in a week. */
export function sweep(cache: string): void {
  for (const name of fs.readdirSync(cache)) {
    const life = name.startsWith(UNFINISHED) ? HOUR : /-[0-9a-f]{12}$/.test(name) ? 7 * 24 * HOUR : Infinity;
    const used = fs.statSync(join(cache, name), { throwIfNoEntry: false })?.mtimeMs ?? Infinity;
    if (Date.now() - used > life) fs.rmSync(join(cache, name), { recursive: true, force: true });
  }
}

/** Runs a program with its output shown, and throws if it fails. */
export async function run(program: string, args: string[], env: Record<string, string> = {}): Promise<void> {
  const child = spawn(program, args, { stdio: ["ignore", "inherit", "inherit"], env: { ...process.env, ...env } });
  const [code, signal] = await once(child, "exit");
  if (code !== 0) throw new Error(`${[program, ...args].join(" ")} ended with ${code ?? signal}`);
}
