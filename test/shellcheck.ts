// Runs shellcheck on every shell script that git knows or would add.
import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";

const files = execFileSync("git", ["ls-files", "-z", "--cached", "--others", "--exclude-standard"], {
  encoding: "utf8",
})
  .split("\0")
  .filter((file) => existsSync(file))
  .filter((file) => file.endsWith(".sh") || /^#!.*\b(ba)?sh\b/.test(readFileSync(file, "utf8")));

const run = spawnSync("shellcheck", files, { stdio: "inherit" });
if (!run.error) {
  console.log(`shellcheck: ${files.length} scripts checked`);
  process.exitCode = run.status ?? 1;
} else if (process.env.CI) {
  console.error("shellcheck is required in CI and is not installed.");
  process.exitCode = 1;
} else {
  console.log("shellcheck: skipped, because it is not installed");
}
