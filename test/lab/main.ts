// `npm run lab`: prepares the host, runs the supervisor in namespaces of its own, and clears up after it.
import { spawn } from "node:child_process";
import { mkdirSync } from "node:fs";
import { totalmem } from "node:os";
import { join, resolve } from "node:path";
import { isatty } from "node:tty";
import { claim, remove } from "./host/cache";
import { install } from "./host/install";
import { lock } from "./host/lock";
import { keepLogs } from "./host/logs";
import { checkHost, prepareHost } from "./host/prerequisites";
import { say } from "./host/progress";
import { environment, furnish } from "./operator/environment";
import { CACHE, type Installed, LAB, PROJECT, STATE } from "./paths";
import { exitStatus, messageOf, run, tethered } from "./process";
import { describeParts, realParts } from "./real-parts";

const USAGE = `usage:
  npm run lab                      builds Pulumi.lab.yaml in a local cloud and opens a shell
  npm run lab -- run -- COMMAND... runs COMMAND in a fresh lab with nothing deployed

  LAB_CACHE=folder       where tools and disks are kept (default /var/cache/kubeadm-aws-lab)
  LAB_LOGS=folder        keeps the lab's logs and the machines' journals
  LAB_PROGRAMS=folder    upstream programs and charts, to take the place of their stand-ins
  LAB_KUBERNETES=version a second version of Kubernetes to offer, such as 1.33.4
  LAB_NLB_DELAY=seconds  how long a new target waits before a load balancer uses it
  LAB_NLB_LAG=seconds    how long a load balancer goes on using an unhealthy or deregistered target`;

const CGROUP = join(LAB, "host/cgroup.sh");
const MAX_PROCESSES = 16_000;

function commandOf(args: string[]): string[] | undefined {
  if (args.length === 0) return [join(LAB, "operator/tour.sh")];
  const command = args.slice(args[1] === "--" ? 2 : 1);
  return args[0] === "run" && command.length > 0 ? command : undefined;
}

/** npm cannot pass on a SIGKILL, so its end is taken as one. */
function endWithNpm(): void {
  if (process.env.npm_lifecycle_event !== "lab") return;
  const parent = process.ppid;
  setInterval(() => process.ppid === parent || process.kill(process.pid, "SIGTERM"), 500).unref();
}

async function supervise(installed: Installed, command: string[]): Promise<number> {
  const supervisor = [process.execPath, "--require", "tsx/cjs", join(LAB, "supervisor.ts"), JSON.stringify(installed)];
  const [program, ...args] = tethered([join(LAB, "enter.sh"), ...supervisor, ...command], "--net");
  const child = spawn(program, args, { cwd: PROJECT, env: environment(installed), stdio: "inherit" });
  for (const signal of ["SIGTERM", "SIGHUP"]) process.on(signal, () => child.kill("SIGKILL"));
  // A terminal sends Ctrl-C to the command as well, which decides what it means.
  process.on("SIGINT", () => isatty(0) || child.kill("SIGKILL"));
  return exitStatus(child);
}

async function clear(): Promise<void> {
  await run([CGROUP, "remove"]);
  await remove(STATE);
}

async function main(args: string[]): Promise<number> {
  const command = commandOf(args);
  if (!command) {
    console.error(USAGE);
    return args[0] === "--help" ? 0 : 2;
  }
  checkHost();
  // The folder that the user typed it in, since npm moves to the project's.
  process.env.LAB_PROGRAMS &&= resolve(process.env.INIT_CWD ?? "", process.env.LAB_PROGRAMS);
  const real = realParts();
  describeParts(real).forEach(say);
  endWithNpm();
  lock();
  claim(CACHE);
  await clear();
  await prepareHost();
  const installed = await install(real);
  try {
    mkdirSync(STATE, { mode: 0o700 });
    furnish(installed, real);
    await run([CGROUP, "create", String(Math.floor(totalmem() * 0.75)), String(MAX_PROCESSES)]);
    const status = await supervise(installed, command);
    await run([CGROUP, "remove"]);
    if (process.env.LAB_LOGS) await keepLogs(resolve(process.env.LAB_LOGS), installed.debian);
    return status;
  } finally {
    await clear();
  }
}

main(process.argv.slice(2)).then(process.exit, (error) => {
  say(messageOf(error));
  process.exit(1);
});
