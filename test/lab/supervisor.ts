// Runs inside the lab's namespaces: starts the cloud, runs the user's command, and ends with its status.
import { spawn } from "node:child_process";
import { appendFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { readCloud } from "./cloud/api";
import { serveControl } from "./cloud/control";
import { Datacentre } from "./cloud/datacentre";
import { say } from "./host/progress";
import { makeLayers } from "./image/layer";
import { INTERNET_HOST, MIRROR_NAME } from "./network/addresses";
import { NameServer } from "./network/dns";
import { createInternet, internet } from "./network/internet";
import { Workspace } from "./operator/workspace";
import { type Installed, LAB, LOGS, STATE } from "./paths";
import { type Command, eventually, exitStatus, messageOf, run, start } from "./process";

/** A lab that has lost one of its servers would only give misleading results. */
function serve(name: string, command: Command): void {
  const log = join(LOGS, `${name}.log`);
  void exitStatus(start(command, log)).then(async (status) => {
    say(`the ${name} server ended with status ${status}:\n${await run(["tail", "-n", "20", log])}`);
    process.exit(1);
  });
}

/** Twice a second. A failure is told once, not on every round. */
async function keepDoing(work: () => Promise<unknown>): Promise<never> {
  for (let last = ""; ; await sleep(500)) {
    const failure = await work().then(() => "", messageOf);
    if (failure && failure !== last) {
      say(failure);
      appendFileSync(join(LOGS, "supervisor.log"), `${new Date().toISOString()} ${failure}\n`);
    }
    last = failure;
  }
}

async function startCloud({ tools, debian, artifacts }: Installed): Promise<void> {
  const workspace = new Workspace();
  await workspace.create();
  await createInternet();
  writeFileSync("/run/lab/resolv.conf", `nameserver ${INTERNET_HOST}\n`);

  const names = new NameServer();
  const mirror = [join(LAB, "artifacts/serve.ts"), artifacts, STATE, join(debian, "repo")];
  serve("aws", [join(tools, "bin/python3"), "-B", "-u", join(LAB, "moto/serve.py")]);
  serve("dns", names.prepare(tools));
  serve("mirror", internet.command(process.execPath, "--require", "tsx/cjs", ...mirror));

  const [layers] = await Promise.all([
    makeLayers(debian),
    run(["pulumi", "stack", "init", "lab", "--non-interactive"]),
    eventually("the AWS API", readCloud),
    eventually("the mirror", async () => (await fetch(`http://${MIRROR_NAME}/debian/Release`)).text()),
  ]);
  const datacentre = new Datacentre(names, debian, layers);
  await serveControl(datacentre);
  void keepDoing(() => datacentre.sync());
  void keepDoing(() => workspace.sync());
}

async function main([installed = "", program = "", ...args]: string[]): Promise<number> {
  // Machines inherit it, and so does every file that the lab puts on their disks.
  process.umask(0o022);
  await startCloud(JSON.parse(installed));
  // From now on Ctrl-C is for the command.
  process.on("SIGINT", () => {});
  return exitStatus(spawn(program, args, { stdio: "inherit" })).catch((error) => {
    say(`cannot run ${program}: ${messageOf(error)}`);
    return 127;
  });
}

main(process.argv.slice(2)).then(process.exit, (error) => {
  say(messageOf(error));
  process.exit(1);
});
