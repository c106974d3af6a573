import js from "@eslint/js";
import { defineConfig, globalIgnores } from "eslint/config";
import ts from "typescript-eslint";

const noTests = { group: ["**/test/**"], message: "The product must not depend on its tests." };
const pulumi = "^@pulumi/";
const folders = (...names) => `(^|/)(${names.join("|")})(/|$)`;
const resources = ["aws", "kubeadm", "addons"];
/** What an import from scripts/ may not name in components/. */
const impure = "/components(?!/(model|checks|fit|review)(/|$))";

/** Imports point one way. See docs/contributing.md. */
const layers = {
  "components/**": [folders("scripts")],
  "components/resolve/**": [folders("scripts"), `^\\.\\./(${resources.join("|")})/`],
  "components/review/**": [pulumi, folders("scripts", "resolve"), `\\.\\./(${resources.join("|")})/`],
  "components/checks/**": [pulumi, folders("scripts", "resolve", "review"), `\\.\\./(${resources.join("|")})/`],
  "components/fit/**": [pulumi, folders("scripts", "resolve", "checks"), `\\.\\./(${resources.join("|")})/`],
  "components/model/**": [pulumi, folders("scripts", "resolve", "checks", "fit"), `\\.\\./(${resources.join("|")})/`],
  "scripts/remote/**": [pulumi, folders("cli", "engine"), "/components(?!/model/)"],
  // It gets the network and the clock as arguments, so that it can run against a simulated cluster.
  "scripts/engine/**": [pulumi, folders("cli"), impure, "/remote/(system|ssh|https)$", "^node:(net|tls|https?|timers)"],
  "scripts/engine/main.ts": [pulumi, folders("cli"), impure],
  "scripts/controller/**": [pulumi, folders("cli"), impure],
  "scripts/cli/plan/**": [pulumi, impure],
};
const standIns = String.raw`/\b(lab|moto)\b/i`;

export default defineConfig(
  globalIgnores(["dist"]),
  js.configs.recommended,
  ts.configs.strict,
  {
    files: ["**/*.cjs"],
    languageOptions: { sourceType: "commonjs", globals: { __dirname: "readonly", process: "readonly" } },
    rules: { "@typescript-eslint/no-require-imports": "off" },
  },
  {
    files: ["index.ts", "components/**/*.ts", "examples/**/*.ts", "scripts/**/*.ts", "test/lab/**/*.ts"],
    rules: { "@typescript-eslint/explicit-function-return-type": ["error", { allowExpressions: true }] },
  },
  {
    files: ["index.ts", "components/**", "examples/**", "scripts/**"],
    rules: {
      "no-restricted-imports": ["error", { patterns: [noTests] }],
      "no-restricted-syntax": [
        "error",
        {
          selector: `Literal[value=${standIns}], TemplateElement[value.raw=${standIns}], Identifier[name=${standIns}]`,
          message: "The product must not know how it is tested.",
        },
      ],
    },
  },
  Object.entries(layers).map(([glob, barred]) => {
    const wrongWay = { regex: barred.join("|"), message: "Imports point one way: see docs/contributing.md." };
    return { files: [glob], rules: { "no-restricted-imports": ["error", { patterns: [noTests, wrongWay] }] } };
  }),
);
