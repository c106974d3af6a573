// What keeps a pull request away from secrets and write tokens. actionlint checks the rest.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, it } from "node:test";
import { parse } from "yaml";

function workflow(name: string) {
  const text = readFileSync(join(__dirname, `../../.github/workflows/${name}.yml`), "utf8");
  const { jobs, ...top } = parse(text);
  assert.deepEqual([Object.keys(jobs), jobs[name].permissions], [[name], undefined]);
  return { ...jobs[name], ...top, text };
}

describe("the workflows", () => {
  const [plan, comment, preview, up] = ["plan", "comment", "preview", "up"].map(workflow);

  it("give plan nothing but the code", () => {
    assert.deepEqual([plan.on, plan.permissions, plan.environment], ["pull_request", { contents: "read" }, undefined]);
    assert.doesNotMatch(plan.text, /secrets\.\w/);
  });

  it("comment after plan, with the default branch's code, and keep the report out of it", () => {
    const using = (action: string) => comment.steps.find(({ uses }) => uses?.startsWith(`actions/${action}@`)).with;
    assert.deepEqual(comment.on.workflow_run.workflows, [plan.name, preview.name]);
    assert.deepEqual(using("checkout"), { "persist-credentials": false });
    assert.match(using("download-artifact").path, /^\$\{\{ runner\.temp \}\}/);
  });

  it("take a role only in an environment, and run one up at a time", () => {
    assert.deepEqual([preview.environment, up.environment], ["preview", "deploy"]);
    assert.deepEqual(up.concurrency, { group: "up-${{ vars.STACK }}", "cancel-in-progress": false });
  });

  it("paste no expression into a script, and pin every action", () => {
    for (const { run, uses } of [plan, comment, preview, up].flatMap(({ steps }) => steps)) {
      if (run) assert.doesNotMatch(run, /\$\{\{/);
      else assert.match(uses, /@[0-9a-f]{40}$/);
    }
  });
});
