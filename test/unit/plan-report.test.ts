import assert from "node:assert/strict";
import { describe, it } from "node:test";
import fc from "fast-check";
import { plain } from "../../components/review/markdown";
import { asMarkdown } from "../../scripts/cli/plan/markdown";
import { label, picture } from "../../scripts/cli/plan/mermaid";
import { asText } from "../../scripts/cli/plan/text";
import { planOf } from "./support/plan";
import { awkwardText, seeded } from "./support/property";

describe("the report", () => {
  const edit = {
    controlPlane: { eventsEtcd: true },
    workers: { general: { count: 1, diskGb: 80 }, end: { count: 1 } },
  };
  const change = planOf(edit, {});

  it("says what happens to the machines, and what that costs", () => {
    const text = asText("stack dev", change);
    for (const line of [
      "Restart the API server of 1 control plane (control-plane-0), to change where Events are stored.",
      "Create 1 worker (end-0): t3.medium.",
      "Replace 1 worker (general-0), to change disk from 40 GB to 80 GB.",
      "Drain and remove 1 worker (general-1).",
      "up to 5 machines at once",
      "lose their disks. One with a local volume is kept",
      "The API is down while its only server restarts.",
      "That is $3.20 a month more than before.",
      "as of 2026-07-20",
      "Passed: 0 errors",
    ]) {
      assert.ok(text.includes(line), `${line}\n${text}`);
    }
    assert.match(text, /Total +\$155\.86 +\$159\.06/);
  });

  it("shows an unknown price as unknown", () => {
    const text = asText("", planOf({ workers: { general: { instanceType: "x9.huge" } } }, {}));
    assert.match(text, /general: x9\.huge +none +unknown for 2[^]*Total +\$155\.86 +unknown/);
    assert.doesNotMatch(text, /than before/);
  });

  it("draws each machine in its zone", () => {
    const zone = /subgraph zone1\["us-east-1b"\]\n +box3\["general-1<br>t3\.medium<br>remove"\]:::remove\n +end/;
    assert.match(picture(change.machines) ?? "", zone);
    assert.ok(asMarkdown("", change).includes(`\`\`\`mermaid\n${picture(change.machines)}\n\`\`\``));
  });

  it("fits in a GitHub comment for the largest cluster", () => {
    const pools = Array.from({ length: 999 }, (_, i) => [`pool-${i}`, { count: 5, instanceType: `x${i}.huge` }]);
    const markdown = asMarkdown("", planOf({ workers: Object.fromEntries(pools) }));
    assert.ok(markdown.length < 65536);
    assert.match(markdown, /960 more, which --json lists/);
  });
});

describe("users' text stays text", () => {
  const key = "a\n| `b` <img src=x> [c](https://d.example) @e #1 $(f) \u001b[2J";
  const review = planOf({ [key.replace(":", "")]: 1, slots: { [key]: {} } });

  it("in a terminal", () => {
    const findings = asText(key, review).split("Findings\n")[1]?.split("\n\n")[0] ?? "";
    assert.equal(findings.split("\n").length, 2);
    assert.doesNotMatch(asText(key, review).replaceAll("\n", ""), /\p{Cc}/u);
  });

  it("in a Markdown report", () => {
    const markdown = asMarkdown(key, review).replaceAll(/\\./g, "");
    assert.doesNotMatch(markdown, /[<`[$]|https:|@e|#1/);
    const rows = markdown.split("\n").filter((line) => line.startsWith("|"));
    assert.deepEqual(
      rows.map((row) => row.split("|").length),
      [6, 6, 6, 6],
    );
  });

  it("in any Markdown cell or Mermaid label", () => {
    fc.assert(
      fc.property(awkwardText, (text) => {
        const cell = plain(text).replaceAll("&#8288;", "");
        assert.doesNotMatch(cell.replaceAll(/\\./g, ""), /[\\`*_[\]<>|~&$#\n]/);
        if (/^[ -~]*$/.test(text)) assert.equal(cell.replaceAll(/\\(.)/g, "$1"), text);
        assert.match(label(text), /^"([\p{L}\d .-]|#\d+;)*"$/u);
      }),
      seeded,
    );
  });
});
