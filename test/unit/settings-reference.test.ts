import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { describe, it } from "node:test";
import { z } from "zod";
import { settingsSchema } from "../../components/model/settings";
import { cell, referenceFile, rowsOf, settingsReference } from "../../scripts/settings-reference";

describe("the settings reference", () => {
  it("is current", () => {
    assert.ok(readFileSync(referenceFile, "utf8") === settingsReference(), "Run `npm run docs`.");
  });

  it("has a description of every setting", () => {
    const rows = Object.entries(settingsSchema.shape).flatMap(([name, schema]) => rowsOf(name, schema));
    assert.ok(rows.some(({ path }) => path === "workers.NAME.taints[].effect"));
    assert.deepEqual(
      rows.filter(({ leaf, description }) => leaf && !description).map(({ path }) => path),
      [],
    );
  });

  it("gives each setting's type, and its default or that it is required", () => {
    const schema = z.object({
      size: z.int().min(1).max(3).default(2).describe("How many."),
      names: z.array(z.string()),
      mode: z.enum(["a", "b"]).describe("Which.").optional(),
    });
    assert.deepEqual(
      rowsOf("top", schema).map(({ path, type, fallback, description }) => [path, type, fallback, description]),
      [
        ["top.size", "integer from 1 to 3", "`2`", "How many."],
        ["top.names", "list of text", "required", ""],
        ["top.mode", "`a` or `b`", "none", "Which."],
      ],
    );
  });

  it("escapes Markdown outside code, and bars everywhere", () => {
    assert.equal(cell("<a> *b* |\n`c_d|e` `"), "\\<a\\> \\*b\\* \\| `c_d\\|e` \\`");
  });
});
