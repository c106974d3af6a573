// `plan` for every stack file of the project, against a git commit.
import { spawnSync } from "node:child_process";
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, relative } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { plain } from "../../components/review/markdown";
import { type Base, checkOutBase } from "./plan/base";
import { asMarkdown } from "./plan/markdown";
import { findProject, type Project, stackNameOf } from "./plan/project";
import type { Review } from "./plan/review";

interface Reviewed {
  markdown: string;
  passed: boolean;
}

/** Has the report of each stack that changes or has a new finding: a change of code or of a chart can cause one. */
export function reviewStacks(commit: string, manifests?: string): Reviewed {
  const project = findProject(".");
  const scratch = mkdtempSync(join(tmpdir(), "kubeadm-aws-"));
  try {
    return compare(project, checkOutBase(commit, project, scratch), manifests);
  } finally {
    rmSync(scratch, { recursive: true });
  }
}

function compare(project: Project, base: Base, manifests?: string): Reviewed {
  const names = [project, base.project].flatMap(({ folder }) => (existsSync(folder) ? readdirSync(folder) : []));
  const sameProject = isDeepStrictEqual([project.name, project.defaults], [base.project.name, base.project.defaults]);
  // Beside the base's Pulumi.yaml, which `plan` then reads it with.
  const previous = join(base.project.root, "previous-stack.yaml");
  const reports: string[] = [];
  const notes: string[] = [];
  let passed = true;
  for (const file of [...new Set(names)].sort()) {
    const stack = stackNameOf(file);
    if (!stack) continue;
    const [now, before] = [project, base.project].map(({ folder }) => contentOf(join(folder, file)));
    if (!now) {
      notes.push(`- ${plain(file)} is removed. That destroys nothing: run \`pulumi destroy\` first.`);
      continue;
    }
    writeFileSync(previous, before ?? "");
    const result = plan(project, stack, previous, manifests);
    const ok = result?.findings.every(({ severity }) => severity !== "error") ?? false;
    passed &&= ok;
    const same = result && ok && sameProject && before?.equals(now);
    if (same && !hasNews(result, () => plan(base.project, stack, previous, manifests && base.find(manifests)))) {
      notes.push(`- ${plain(file)} is unchanged and passes.`);
    } else if (result) reports.push(asMarkdown(`stack ${stack}`, result));
    else reports.push(`**\`plan\` crashed on stack ${plain(stack)}.** The log has the cause.`);
  }
  return { markdown: [...reports, notes.join("\n")].join("\n\n").trim() || "There is no stack file.", passed };
}

function contentOf(file: string): Buffer | undefined {
  return existsSync(file) ? readFileSync(file) : undefined;
}

function hasNews({ findings }: Review, planBase: () => Review | undefined): boolean {
  if (findings.length === 0) return false;
  const known = new Set(planBase()?.findings.map((finding) => JSON.stringify(finding)));
  return findings.some((finding) => !known.has(JSON.stringify(finding)));
}

/** In a process of its own, so that a crash costs one stack's report. Paths in findings start at the project. */
function plan({ root }: Project, stack: string, previous: string, manifests?: string): Review | undefined {
  const command = ["--require", require.resolve("tsx/cjs"), require.resolve("./plan/main")];
  const workloads = manifests ? [`--manifests=${relative(root, manifests) || "."}`] : [];
  const args = [...command, `--stack=${stack}`, `--previous=${previous}`, ...workloads, "--json"];
  const { stdout } = spawnSync(process.execPath, args, {
    cwd: root,
    stdio: ["ignore", "pipe", "inherit"],
    maxBuffer: 2 ** 28,
  });
  try {
    return JSON.parse(String(stdout)) as Review;
  } catch {
    return undefined;
  }
}
