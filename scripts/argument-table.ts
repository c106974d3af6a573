// Usage: tsx scripts/argument-table.ts FOLDER... Writes the table of arguments and feature gates from the programs' own
// answers. Each folder holds one release's four programs. Releases that are no longer supported only add names, so that
// the table knows those to be gone.
import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import type { ArgumentTable } from "../components/checks/arguments/known";
import { oldestMinor } from "../components/checks/version";
import type { Program } from "../components/model/kubeadm/arguments";

const files: Record<Program, string> = {
  apiServer: "kube-apiserver",
  controllerManager: "kube-controller-manager",
  scheduler: "kube-scheduler",
  kubelet: "kubelet",
};

function run(folder: string, program: Program, ...args: string[]): string {
  const { stdout, stderr, error } = spawnSync(join(folder, files[program]), args, {
    encoding: "utf8",
    timeout: 20_000,
  });
  if (error) throw error;
  return stdout + stderr;
}

const releases = process.argv
  .slice(2)
  .map((folder) => ({ folder, minor: Number(/v1\.(\d+)/.exec(run(folder, "kubelet", "--version"))?.[1]) }))
  .sort((a, b) => a.minor - b.minor);

/** The help leaves out what is deprecated or stable, so `probe` asks the program about each name that it lacks. */
function presence(
  program: Program,
  form: RegExp,
  probe: (folder: string, name: string) => string,
): Record<string, string> {
  const helps = releases.map((release) => {
    const names = [...run(release.folder, program, "--help").matchAll(form)].map(([, name = ""]) => name);
    return { ...release, names: new Set(names) };
  });
  const supported = helps.filter(({ minor }) => minor >= oldestMinor);
  const all = [...new Set(helps.flatMap(({ names }) => [...names]))].sort();
  return Object.fromEntries(
    all.map((name) => [
      name,
      supported.map(({ folder, names }) => (names.has(name) ? "y" : probe(folder, name))).join(""),
    ]),
  );
}

function argumentsOf(program: Program): Record<string, string> {
  return presence(program, /^ +(?:-\w, )?--([\w-]+)/gm, (folder, name) =>
    run(folder, program, "--help", `--${name}`).includes(`unknown flag: --${name}`) ? "-" : "y",
  );
}

/** The four programs share their gates. With no etcd named, the API server ends before it serves. */
function gate(folder: string, name: string): string {
  const answers = [true, false]
    .map((on) => run(folder, "apiServer", `--feature-gates=${name}=${on}`, "--secure-port=0"))
    .join();
  return answers.includes("unrecognized feature gate")
    ? "-"
    : (/feature is locked to ([tf])/.exec(answers)?.[1] ?? "y");
}

/** The help lists them all, in the sentence on those that can be turned off. */
const plugins = /(?<=--disable-admission-plugins [^\n]*admission plugins: (?:\w+, )*)(\w+)(?=[,.])/g;

const table: ArgumentTable = {
  minors: releases.map(({ minor }) => minor).filter((minor) => minor >= oldestMinor),
  arguments: {
    apiServer: argumentsOf("apiServer"),
    controllerManager: argumentsOf("controllerManager"),
    scheduler: argumentsOf("scheduler"),
    kubelet: argumentsOf("kubelet"),
  },
  plugins: presence("apiServer", plugins, () => "-"),
  gates: presence("apiServer", /\b([A-Z]\w+)=true\|false/g, gate),
};
writeFileSync(join(__dirname, "../components/checks/arguments/table.json"), `${JSON.stringify(table, null, 2)}\n`);
