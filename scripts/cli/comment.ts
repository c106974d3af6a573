// Keeps a workflow's comment on a pull request. The report comes from the pull request's own code, so it is only ever
// the comment's text: which pull request gets it is decided by what GitHub says of the run.
import { existsSync, readFileSync } from "node:fs";
import { z } from "zod";
import { GitHub } from "./github";
import { readText } from "./plan/files";

const author = "github-actions[bot]";
/** GitHub refuses a comment of over 65,536 characters. */
const most = { characters: 60_000, kib: 4096 };

const job = z.object({
  GITHUB_API_URL: z.url(),
  GITHUB_REPOSITORY: z.string().min(1),
  GITHUB_TOKEN: z.string().min(1),
  GITHUB_EVENT_PATH: z.string().min(1),
});
const event = z.object({
  workflow_run: z.object({
    name: z.string().optional(),
    html_url: z.url(),
    head_sha: z.string(),
    head_branch: z.string(),
    head_repository: z.object({ id: z.number(), owner: z.object({ login: z.string() }) }),
  }),
});
const pullRequest = z.object({
  number: z.number(),
  head: z.object({ sha: z.string(), repo: z.object({ id: z.number() }).nullable() }),
});
const remark = z.object({ id: z.number(), body: z.string(), user: z.object({ login: z.string() }).nullable() });

/** Returns what it did. */
export async function comment(reportFile: string, env: NodeJS.ProcessEnv): Promise<string> {
  const given = job.safeParse(env).data;
  const run = given && event.safeParse(JSON.parse(readFileSync(given.GITHUB_EVENT_PATH, "utf8"))).data?.workflow_run;
  if (!run) throw new Error("Run this in a GitHub job that workflow_run starts, with GITHUB_TOKEN set.");
  const github = new GitHub(`${given.GITHUB_API_URL}/repos/${given.GITHUB_REPOSITORY}`, given.GITHUB_TOKEN);

  // The event lists no pull request that comes from a fork.
  const head = `${run.head_repository.owner.login}:${run.head_branch}`;
  const pulls = (await github.list("pulls", pullRequest, { state: "open", head })).filter(
    ({ head }) => head.sha === run.head_sha && head.repo?.id === run.head_repository.id,
  );
  const source = `From the code of this pull request at ${run.head_sha}, in [this run](${run.html_url}).`;
  const marker = `<!-- kubeadm-aws ${run.name === "Preview" ? "preview" : "plan"} -->`;
  const body = [marker, source, readReport(reportFile)].join("\n\n");
  for (const { number } of pulls) {
    const remarks = await github.list(`issues/${number}/comments`, remark);
    const own = remarks.find(({ user, body }) => user?.login === author && body.startsWith(marker));
    if (own) await github.request("PATCH", `issues/comments/${own.id}`, { body });
    else await github.request("POST", `issues/${number}/comments`, { body });
  }
  if (pulls.length === 0) return "The pull request is closed or has a newer commit, so nothing is posted.";
  return `The report is on pull request ${pulls.map(({ number }) => number).join(" and ")}.`;
}

/** Says so if there is none, since an earlier commit's report would otherwise stand. */
function readReport(file: string): string {
  const report = existsSync(file) ? readText(file, most.kib).trim() : "";
  if (report.length <= most.characters) return report || "**There is no report.** The run's log has the cause.";
  return `**This is cut short.** The run's summary has all of it.\n\n${report.slice(0, most.characters)}`;
}
