import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, it } from "node:test";
import { binding } from "../../components/checks/ignore";

const root = join(__dirname, "../..");
const read = (file: string) => readFileSync(join(root, file), "utf8");

describe("docs/checks.md", () => {
  const rows = [...read("docs/checks.md").matchAll(/^\| `([\w-]+)` +\| (\w+) +\| (yes|no) /gm)];
  // The fit check has a page of its own.
  const source = ["components", "scripts/cli/plan"]
    .flatMap((folder) => readdirSync(join(root, folder), { recursive: true }).map((file) => join(folder, String(file))))
    .filter((file) => file.endsWith(".ts") && !file.startsWith("components/fit/"))
    .map(read)
    .join("\n");
  const calls = [...source.matchAll(/(?<!function |\.)\b(error|warning|unknown)\(\s*([^,]*),/g)];

  it("lists each code that the source can give, with its severity, and no other", () => {
    const given = new Set(calls.map(([, severity, code]) => `${code} ${severity}`));
    assert.ok(given.has('"ssh-open" warning'));
    assert.deepEqual(rows.map(([, code, severity]) => `"${code}" ${severity}`).sort(), [...given].sort());
  });

  it("says which cannot be overridden", () => {
    assert.deepEqual(
      rows.flatMap(([, code, , override]) => (override === "no" ? [code] : [])).sort(),
      [...binding].sort(),
    );
  });
});
