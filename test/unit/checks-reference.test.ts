import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, it } from "node:test";
import { catalogue } from "../../components/checks/catalogue";

const root = join(__dirname, "../..");
const sourceOf = (wanted: (file: string) => boolean) =>
  ["components", "scripts/cli/plan"]
    .flatMap((folder) => readdirSync(join(root, folder), { recursive: true }).map((file) => join(folder, String(file))))
    .filter((file) => file.endsWith(".ts") && wanted(file))
    .map((file) => readFileSync(join(root, file), "utf8"))
    .join("\n");

describe("the catalogue of findings", () => {
  const entries = catalogue.flatMap(({ entries }) => entries);
  const ofFit = (file: string) => file.startsWith("components/fit/");
  // The fit check passes its codes around before it gives them a severity.
  const fit = sourceOf(ofFit);
  const calls = (source: string) => [...source.matchAll(/(?<!function |\.)\b(error|warning|unknown)\(\s*([^,]*),/g)];
  const given = new Set(calls(sourceOf((file) => !ofFit(file))).map(([, severity, code]) => `${code} ${severity}`));
  const listed = entries.map(({ code, severity }) => `"${code}" ${severity}`);

  it("has each code that the source can give, with its severity", () => {
    const literal = calls(fit).flatMap(([, severity, code]) => (/^"[\w-]+"$/.test(code) ? `${code} ${severity}` : []));
    assert.ok(given.has('"ssh-open" warning') && literal.includes('"fit-order" error'));
    assert.deepEqual(
      [...given, ...literal].filter((one) => !listed.includes(one)),
      [],
    );
    assert.deepEqual(
      fit.match(/"fit-[\w-]+"/g).filter((code) => !listed.some((one) => one.startsWith(code))),
      [],
    );
  });

  it("has no other", () => {
    // Some of the fit check's codes are `fit-` and the name of a rule.
    const inFit = (code: string) => fit.includes(code) || fit.includes(code.replace("fit-", ""));
    assert.deepEqual(
      listed.filter((one) => !given.has(one) && !inFit(one.split(" ")[0])),
      [],
    );
  });
});
