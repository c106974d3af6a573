// `plan` for every stack file of the project, against a git commit.
import { spawnSync } from "node:child_process";
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { plain } from "../plan/markdown";
import { findProject } from "../plan/project";

const stackFile = /^Pulumi\.(.+)\.ya?ml$/;

/** Has the report of each stack that changes or is refused: a change of code can refuse an unchanged one. */
export function reviewStacks(base: string): { markdown: string; passed: boolean } {
  const { folder } = findProject(".");
  const before = stackFilesIn(base, folder);
  const files = [...new Set([...readdirSync(folder), ...before.keys()])].filter((file) => stackFile.test(file)).sort();
  const reports: string[] = [];
  const notes: string[] = [];
  let passed = true;
  for (const file of files) {
    if (!existsSync(join(folder, file))) {
      notes.push(`- ${plain(file)} is removed. That destroys nothing: run \`pulumi destroy\` first.`);
      continue;
    }
    const previous = before.get(file) ?? Buffer.alloc(0);
    const { ok, report } = plan(file.replace(stackFile, "$1"), previous);
    passed &&= ok;
    if (ok && previous.equals(readFileSync(join(folder, file))))
      notes.push(`- ${plain(file)} is unchanged and passes.`);
    else reports.push(report);
  }
  return { markdown: [...reports, notes.join("\n")].join("\n\n").trim() || "There is no stack file.", passed };
}

function stackFilesIn(commit: string, folder: string): Map<string, Buffer> {
  const git = (...args: string[]): Buffer => {
    const { status, stdout } = spawnSync("git", args, { cwd: folder, maxBuffer: 2 ** 26 });
    if (status === 0) return stdout;
    throw new Error("--base: git cannot read that commit. Run this in a clone, and fetch the commit first.");
  };
  const id = git("rev-parse", "--verify", "--end-of-options", `${commit}^{commit}`).toString().trim();
  const files = git("ls-tree", "--name-only", "-z", id).toString().split("\0");
  const stacks = files.filter((file) => stackFile.test(file));
  return new Map(stacks.map((file) => [file, git("cat-file", "blob", `${id}:./${file}`)]));
}

function plan(stack: string, previous: Buffer): { ok: boolean; report: string } {
  const scratch = mkdtempSync(join(tmpdir(), "kubeadm-aws-"));
  try {
    const file = join(scratch, "previous.yaml");
    writeFileSync(file, previous);
    const command = ["--require", require.resolve("tsx/cjs"), join(__dirname, "../plan/main.ts")];
    const args = [...command, `--stack=${stack}`, `--previous=${file}`, "--markdown"];
    const { status, stdout } = spawnSync(process.execPath, args, { stdio: ["ignore", "pipe", "inherit"] });
    const report = String(stdout).trim() || `**\`plan\` crashed on stack ${plain(stack)}.** The log has the cause.`;
    return { ok: status === 0, report };
  } finally {
    rmSync(scratch, { recursive: true });
  }
}
