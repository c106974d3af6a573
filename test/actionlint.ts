// Runs actionlint on the workflows.
import { spawnSync } from "node:child_process";

const { error, status } = spawnSync("actionlint", { stdio: "inherit" });
if (error) console.log(`actionlint is not installed, so ${process.env.CI ? "CI cannot pass" : "it is skipped"}.`);
process.exitCode = error ? Number(Boolean(process.env.CI)) : (status ?? 1);
