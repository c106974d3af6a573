// What a user's compiler and editor make of the package, and of every example in the docs.
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, it } from "node:test";
import ts from "typescript";
import * as library from "../../components";

const root = join(__dirname, "../..");
const read = (file: string) => readFileSync(join(root, file), "utf8");
const pages = ["README.md", "CHANGELOG.md", ...readdirSync(join(root, "docs")).map((name) => `docs/${name}`)];
const blocks = pages
  .filter((page) => page.endsWith(".md"))
  .flatMap((page) =>
    [...read(page).matchAll(/^ *```(\w+)\n([^]*?)^ *```/gm)].map(([, language, code]) => ({ page, language, code })),
  );
const examples = blocks.filter(({ language }) => ["ts", "typescript"].includes(language));

const own = `
import * as pulumi from "@pulumi/pulumi";
import { Cluster } from "pulumi-kubeadm-aws";

const base = { kubernetesVersion: "1.36.4", adminCidrs: pulumi.output(["203.0.113.7/32"]) };
new Cluster("a", { ...base, workers: { a: { diskGb: 80, labels: { size: 7 } } } }).outputs.roleArns;
// @ts-expect-error
new Cluster("b", { ...base, workers: { a: { count: pulumi.output(2) } } });
`;

const files = new Map([
  [join(root, "own.ts"), own],
  ...examples.map(({ page, code }, index) => [join(root, `${page}.${index}.ts`), code] as const),
]);
const { options } = ts.parseJsonConfigFileContent(JSON.parse(read("tsconfig.json")), ts.sys, root);
const service = ts.createLanguageService({
  ...ts.sys,
  useCaseSensitiveFileNames: () => true,
  getCompilationSettings: () => options,
  getScriptFileNames: () => [...files.keys()],
  getScriptVersion: () => "1",
  getScriptSnapshot: (file) => ts.ScriptSnapshot.fromString(files.get(file) ?? ts.sys.readFile(file) ?? ""),
  getDefaultLibFileName: ts.getDefaultLibFilePath,
});

describe("the package's types", () => {
  it("accept every example in the docs, and no Output for a count", () => {
    assert.ok(examples.length >= 4);
    const problems = [...files.keys()]
      .flatMap((file) => [...service.getSyntacticDiagnostics(file), ...service.getSemanticDiagnostics(file)])
      .map(({ file, messageText }) => `${file?.fileName}: ${ts.flattenDiagnosticMessageText(messageText, " ")}`);
    assert.deepEqual(problems, []);
  });

  it("show a setting's meaning, default and effect in an editor, and an output's meaning", () => {
    const help = (word: string) =>
      ts.displayPartsToString(service.getQuickInfoAtPosition(join(root, "own.ts"), own.indexOf(word))?.documentation);
    assert.match(help("diskGb"), /root disk[^]*Default: `40`[^]*not an Output[^]*replaces the machines/);
    assert.match(help("roleArns"), /IAM role/);
  });
});

describe("the docs", () => {
  it("import every export in an example", () => {
    const types = [...read("components/index.ts").matchAll(/type (?:\{ )?(\w+)/g)].map(([, name]) => name);
    const imported = examples.flatMap(({ code }) => /\{(.*)\} from "pulumi-kubeadm-aws"/.exec(code)?.[1].split(/\W+/));
    assert.deepEqual(
      [...Object.keys(library), ...types].filter((name) => !imported.includes(name)),
      [],
    );
  });

  it("take their Python and Go from the examples, which the scenario `languages` runs", () => {
    const sources = { python: read("examples/python/__main__.py"), go: read("examples/go/main.go") };
    const quoted = blocks.filter(({ language }) => language in sources);
    assert.ok(quoted.length > 0);
    for (const { language, code } of quoted) assert.ok(sources[language].includes(code), code);
  });
});
