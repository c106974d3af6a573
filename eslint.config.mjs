import js from "@eslint/js";
import { defineConfig, globalIgnores } from "eslint/config";
import ts from "typescript-eslint";

const noTests = { group: ["**/test/**"], message: "The product must not depend on its tests." };
const noPulumi = {
  group: ["@pulumi/*", "../aws/*", "../kubeadm/*", "../addons/*", "../cluster"],
  message: "spec/ and checks/ are pure: they run without Pulumi.",
};
const onlyPure = {
  regex: "^@pulumi/|/components(?!/(spec|checks)(/|$))",
  message: "`npm run plan` runs without Pulumi, so it uses only spec/ and checks/.",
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
  {
    files: ["components/spec/**", "components/checks/**"],
    rules: { "no-restricted-imports": ["error", { patterns: [noTests, noPulumi] }] },
  },
  {
    files: ["scripts/plan/**"],
    rules: { "no-restricted-imports": ["error", { patterns: [noTests, onlyPure] }] },
  },
);
