// Makes dist/. npm runs this as `prepare`: for `npm pack`, and when another project installs this one from git.
const { spawnSync } = require("node:child_process");
const { cpSync, rmSync } = require("node:fs");
const { join, relative } = require("node:path");

const root = join(__dirname, "..");
const dist = join(root, "dist");

// It also runs it after an install in a checkout, which needs no build and may lack the development dependencies.
const { npm_command: command, npm_config_local_prefix: project = "" } = process.env;
if (["ci", "install", "update"].includes(command) && relative(root, project) === "") process.exit(0);

rmSync(dist, { recursive: true, force: true });
const tsc = [require.resolve("typescript/bin/tsc"), "--project", join(root, "tsconfig.build.json")];
// npm's own result goes to standard output.
if (spawnSync(process.execPath, tsc, { stdio: ["ignore", 2, 2] }).status !== 0) process.exit(1);

// The code finds the machines' scripts relative to itself.
for (const folder of ["components", "scripts"]) {
  cpSync(join(root, folder), join(dist, folder), { recursive: true, filter: (path) => !/\.(ts|cjs)$/.test(path) });
}
