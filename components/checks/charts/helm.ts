// Runs the helm on the path. It is never given a cluster.
import { execFile, type ExecFileException } from "node:child_process";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type ReleaseSpec, sourceOf } from "../../model/releases";

/** Why a release cannot be judged, as the end of a sentence and the fix. */
export class Unrendered extends Error {}

/** The chart's own `kubeVersion` refuses the cluster. The message is its range, if that may be shown. */
export class Incompatible extends Error {}

/** The chart's own schema refuses the values. Its message is that of any failure. */
export class Misconfigured extends Unrendered {}

export interface HelmOptions {
  /** Where the paths of charts start. */
  folder: string;
  /** Ends the waiting for all releases. */
  deadline: AbortSignal;
  /** Whether the input may hold secrets, which helm's errors and warnings can quote in any form. */
  secret?: boolean;
}

const maxOutputMib = 32;

function causeOf({ code, name }: ExecFileException, stderr: string, secret: boolean): string {
  if (code === "ENOENT") return "helm is not on the path. Install it.";
  if (name === "AbortError") return "helm did not finish in time. Check that the chart can be reached from here.";
  if (code === "ERR_CHILD_PROCESS_STDIO_MAXBUFFER") return `it renders to over ${maxOutputMib} MiB.`;
  if (secret) return "helm failed, and its message may quote a secret. `npm run plan` or `helm template` shows it.";
  const complaint = (/^Error: (.*)/ms.exec(stderr)?.[1] ?? stderr).replace(/Use --debug .*/s, "");
  return `helm failed: ${complaint.replace(/\s+/g, " ").trim().slice(0, 400) || `status ${code}`}`;
}

function errorOf(failure: ExecFileException, stderr: string, secret: boolean): Error {
  const range = /^Error: chart requires kubeVersion: (.*) which is incompatible/m.exec(stderr)?.[1];
  if (range !== undefined) return new Incompatible(secret ? "" : range.slice(0, 100));
  const Kind = stderr.includes("Error: values don't meet the specifications") ? Misconfigured : Unrendered;
  return new Kind(causeOf(failure, stderr, secret));
}

export function helm(args: string[], { folder, deadline, secret = false }: HelmOptions, input = ""): Promise<string> {
  const options = { cwd: folder, signal: deadline, killSignal: "SIGKILL", maxBuffer: maxOutputMib * 2 ** 20 } as const;
  return new Promise((resolve, reject) => {
    const child = execFile("helm", args, options, (failure, stdout, stderr) =>
      failure ? reject(errorOf(failure, stderr, secret)) : resolve(stdout),
    );
    // A helm that fails early reads none of it.
    child.stdin?.on("error", () => undefined).end(input);
  });
}

function chartArguments(release: ReleaseSpec): string[] {
  const { chart, repo, version } = release;
  if (sourceOf(release) === "path") return [chart];
  return [chart, ...(repo ? [`--repo=${repo}`] : []), `--version=${version}`];
}

/** Gives `work` the arguments that name the chart. A login goes into files, since anyone can read a command line. */
export function withChart<Result>(
  release: ReleaseSpec,
  options: HelmOptions,
  work: (chart: string[]) => Promise<Result>,
): Promise<Result> {
  const { chart, repo, version, username, password } = release;
  if (password === undefined) return work(chartArguments(release));
  if (typeof username !== "string" || typeof password !== "string")
    throw new Unrendered("its login is encrypted or not known yet.");
  return withEmptyFolder(async (folder) => {
    const file = join(folder, "logins");
    if (!repo) {
      const auth = Buffer.from(`${username}:${password}`).toString("base64");
      await writeFile(file, JSON.stringify({ auths: { [new URL(chart).host]: { auth } } }));
      return work([...chartArguments(release), `--registry-config=${file}`]);
    }
    const own = [`--repository-config=${file}`, `--repository-cache=${folder}`];
    await writeFile(file, JSON.stringify({ repositories: [{ name: "private", url: repo, username, password }] }));
    await helm(["repo", "update", ...own], options);
    return work([`private/${chart}`, `--version=${version}`, ...own]);
  });
}

export async function withEmptyFolder<Result>(work: (folder: string) => Promise<Result>): Promise<Result> {
  const folder = await mkdtemp(join(tmpdir(), "kubeadm-aws-chart-"));
  return work(folder).finally(() => rm(folder, { recursive: true, force: true }));
}
