// `npm run test:lab [-- [--long] SCENARIO...]`: runs each scenario in a lab of its own, one after another.
import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";

const { values, positionals } = parseArgs({ options: { long: { type: "boolean" } }, allowPositionals: true });
const usual = ["one", "three", "upgrade-one", "released", "scheduler", "autoscaling"];
const long = [
  "private",
  "scaling",
  "vpn",
  "existing",
  "pools",
  "package",
  "interruptions",
  "addresses-one",
  "addresses-three",
  "upgrade",
  "restore",
  "certificates",
  "hub",
  "consul",
  "pipeline",
  "upstream-charts",
  "addons",
  "aws-faults",
  "data",
  "drift",
  "network",
  "advice",
  "contract",
  "health",
  "upkeep",
  "preview",
  "compose",
  "languages",
  "healing",
  "company",
  "identity",
  "rotation",
];

/** Lab settings, by scenario. AWS takes up to minutes to forward to a new target. */
const conditions: Record<string, object> = {
  three: { LAB_NLB_DELAY: "20" },
  "addresses-one": { LAB_NLB_DELAY: "45" },
  "aws-faults": { LAB_NLB_LAG: "40" },
  upgrade: { LAB_KUBERNETES: "1.33.4" },
  "upgrade-one": { LAB_KUBERNETES: "1.33.4" },
  data: { LAB_KUBERNETES: "1.33.4" },
  healing: { LAB_KUBERNETES: "1.33.4" },
  soak: { LAB_KUBERNETES: "1.33.4" },
  consul: { LAB_CONSUL: "1" },
};

const names = positionals.length > 0 ? positionals : [...usual, ...(values.long ? long : [])];
const fileOf = (name: string) => join(__dirname, `${name}.test.ts`);
const unknown = names.filter((name) => !existsSync(fileOf(name)));
if (unknown.length > 0) {
  console.error(`There is no scenario ${unknown.join(" or ")}. Choose from ${[...usual, ...long, "soak"].join(", ")}.`);
  process.exit(2);
}

const results = names.map((name) => {
  console.log(`\n# Scenario: ${name}`);
  const start = Date.now();
  const command = ["node", "--require", "tsx/cjs", "--test-reporter=spec", fileOf(name)];
  // The lab has no route out, so what a project depends on is fetched beforehand.
  const before = ["package", "languages"].includes(name)
    ? ["npx", "tsx", join(__dirname, "package/install.ts"), name]
    : [];
  const [program, ...args] = [...before, "npm", "run", "--silent", "lab", "--", "run", "--", ...command];
  const { status } = spawnSync(program, args, {
    stdio: ["ignore", "inherit", "inherit"],
    env: { ...conditions[name], ...(values.long ? { LAB_LONG: "1" } : {}), ...process.env },
  });
  return { scenario: name, passed: status === 0, seconds: Math.round((Date.now() - start) / 1000) };
});
console.table(results);
process.exitCode = results.every(({ passed }) => passed) ? 0 : 1;
