// usage: install.ts package|languages COMMAND…
// Fetches what the scenario's projects need, which the lab cannot do with no route out. COMMAND finds it in LAB_PROJECTS.
import { execFileSync, spawnSync } from "node:child_process";
import { cpSync, existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { lacking } from "../../lab/real-parts";

const checkout = join(__dirname, "../../..");
const projects = mkdtempSync(join(tmpdir(), "kubeadm-aws-projects-"));
const source = join(projects, "source");

// Under `npm run`, these describe the checkout.
const env = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^npm_(package|lifecycle)_|^npm_config_local_prefix$/.test(name)),
);

function run(cwd: string, program: string, ...args: string[]): string {
  return execFileSync(program, args, { cwd, env, encoding: "utf8", stdio: ["ignore", "pipe", "inherit"] }).trim();
}

/** With the changes that the checkout has not committed. */
function commitSource(): void {
  const files = run(checkout, "git", "ls-files", "-z", "--cached", "--others", "--exclude-standard").split("\0");
  for (const file of files.filter((file) => file && existsSync(join(checkout, file)))) {
    cpSync(join(checkout, file), join(source, file));
  }
  run(source, "git", "init", "--quiet", "--initial-branch=main");
  run(source, "git", "add", "--all");
  run(
    source,
    "git",
    "-c",
    "user.name=test",
    "-c",
    "user.email=test@example.com",
    "commit",
    "--quiet",
    "--message=Source",
  );
}

function install(name: string, from: string): void {
  const folder = join(projects, name);
  mkdirSync(folder);
  writeFileSync(join(folder, "package.json"), "{}");
  console.log(`${name}: ${run(folder, "npm", "install", "--prefer-offline", from)}`);
}

function installBothWays(): void {
  const tarball = run(checkout, "npm", "pack", "--silent", `--pack-destination=${projects}`);
  install("tarball", join(projects, tarball));
  install("git", `git+${pathToFileURL(source)}`);
}

/** Fills the caches of pip and Go, and writes down the variables with which they use nothing else. */
function fetchForLanguages(): void {
  const offline = { NPM_CONFIG_USERCONFIG: join(projects, "npmrc") };
  if (!lacking("pulumi-language-python")) {
    const wheels = join(projects, "wheels");
    const wanted = ["-r", "examples/python/requirements.txt", "pip", "setuptools", "wheel", "parver"];
    run(source, "python3", "-m", "pip", "download", "--quiet", "--dest", wheels, ...wanted);
    Object.assign(offline, { PIP_NO_INDEX: "1", PIP_FIND_LINKS: wheels });
  }
  if (!lacking("pulumi-language-go")) {
    const folder = join(projects, "go-modules");
    cpSync(join(source, "examples/go/go.mod"), join(folder, "go.mod"));
    // All of the example's imports but its SDK, which is yet to be generated.
    const program = readFileSync(join(source, "examples/go/main.go"), "utf8");
    writeFileSync(join(folder, "main.go"), program.replace(/^\t"example\.com\/.*\n/m, ""));
    run(folder, "go", "mod", "tidy");
    const caches = JSON.parse(run(folder, "go", "env", "-json", "GOMODCACHE", "GOCACHE"));
    Object.assign(offline, caches, { GOPROXY: `file://${caches.GOMODCACHE}/cache/download`, GOSUMDB: "off" });
  }
  writeFileSync(join(projects, "offline.json"), JSON.stringify(offline));
}

try {
  const [scenario, program, ...args] = process.argv.slice(2);
  commitSource();
  (scenario === "package" ? installBothWays : fetchForLanguages)();
  // An earlier install has put what the lock file names in npm's cache, where Pulumi's own `npm install` will find it.
  const setting = (name: string) => run(projects, "npm", "config", "get", name);
  writeFileSync(join(projects, "npmrc"), `offline=true\ncache=${setting("cache")}\nregistry=${setting("registry")}\n`);
  const { status } = spawnSync(program, args, { stdio: "inherit", env: { ...process.env, LAB_PROJECTS: projects } });
  process.exitCode = status ?? 1;
} finally {
  rmSync(projects, { recursive: true });
}
