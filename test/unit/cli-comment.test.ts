import assert from "node:assert/strict";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { describe, it, type TestContext } from "node:test";
import { comment } from "../../scripts/cli/comment";
import { serve } from "./support/cli";
import { folderOf } from "./support/plan";

const marker = "<!-- kubeadm-aws plan -->";
const branch = "a&state=closed#$(b)";
const run = {
  html_url: "https://github.invalid/runs/1",
  head_sha: "abc",
  head_branch: branch,
  head_repository: { id: 2, owner: { login: "fork" } },
};
const pull = (number: number, sha = "abc", id = 2) => ({ number, head: { sha, repo: { id } } });
const remark = (id: number, login: string, body: string) => ({ id, body, user: { login } });

/** Returns what was written to GitHub. */
async function post(
  t: TestContext,
  report?: string,
  { pulls = [pull(7)], remarks = [] as object[], status = 200 } = {},
) {
  const writes: { call: string; body: string }[] = [];
  const url = await serve(t, async (request, response) => {
    const { pathname, searchParams: query } = new URL(request.url ?? "", "http://github.invalid");
    const path = pathname.replace("/repos/us/infra/", "");
    response.statusCode = request.headers.authorization === "Bearer hunter2" ? status : 401;
    if (request.method !== "GET")
      writes.push({ call: `${request.method} ${path}`, ...JSON.parse(await text(request)) });
    const asked = query.get("head") === `fork:${branch}` && query.get("state") === "open";
    const items = { pulls: asked ? pulls : [], "issues/7/comments": remarks }[path] ?? [];
    const [size, page] = [Number(query.get("per_page")), Number(query.get("page"))];
    response.end(JSON.stringify(items.slice(size * (page - 1), size * page)));
  });
  const folder = folderOf({ event: JSON.stringify({ workflow_run: run }), ...(report && { report }) });
  const job = { GITHUB_API_URL: url, GITHUB_REPOSITORY: "us/infra", GITHUB_TOKEN: "hunter2" };
  await comment(join(folder, "report"), { ...job, GITHUB_EVENT_PATH: join(folder, "event") });
  return writes;
}

describe("npm run cluster -- comment", () => {
  it("adds the report, as it is, to the fork's pull request", async (t) => {
    const report = '## Plan\n"$(id)" ${{ github.token }}';
    const [write, ...more] = await post(t, report);
    assert.deepEqual([write.call, more], ["POST issues/7/comments", []]);
    assert.ok(write.body.startsWith(marker) && write.body.endsWith(report));
  });

  it("updates its own comment on any page, and nobody else's", async (t) => {
    const others = Array.from({ length: 100 }, (_, id) => remark(id, "someone", marker));
    const own = [
      remark(200, "github-actions[bot]", `Another job: ${marker}`),
      remark(201, "github-actions[bot]", marker),
    ];
    const writes = await post(t, "new", { remarks: [...others, ...own] });
    assert.deepEqual(
      writes.map(({ call }) => call),
      ["PATCH issues/comments/201"],
    );
  });

  it("leaves alone a pull request with a newer commit, or from another repository", async (t) => {
    assert.deepEqual(await post(t, "old", { pulls: [pull(7, "def"), pull(8, "abc", 3)] }), []);
  });

  it("says when there is no report, and cuts one that GitHub would refuse", async (t) => {
    assert.match((await post(t))[0].body, /There is no report/);
    const [{ body }] = await post(t, "x".repeat(70_000));
    assert.ok(body.length <= 65_536 && body.includes("cut short"));
  });

  it("names the fix for a refusal, and for a run outside GitHub", async (t) => {
    await assert.rejects(post(t, "a", { status: 403 }), /403.*pull-requests: write/);
    await assert.rejects(comment("report", {}), /workflow_run/);
  });
});
