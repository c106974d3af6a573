// The commands of an operator, and of the workflows in .github. docs/commands.md is made from this.
import { resolve } from "node:path";
import { Command, InvalidArgumentError, Option } from "commander";
import { isWithin, minutesIn, minutesOf } from "../../components/model/duration";
import { comment } from "./comment";
import { joinCommand } from "./join-command";
import { personalKubeconfig, signOnKubeconfig } from "./kubeconfig";
import { closeOpenings } from "./openings";
import { addOperations } from "./operations";
import { definePlan } from "./plan/command";
import { reviewStacks } from "./review";
import { readCluster, readOutputs } from "./stack";
import { up } from "./up";

/** A bare number is minutes. */
function duration(least: string, most: string): (text: string) => number {
  return (text) => {
    const time = /^\d+$/.test(text) ? `${text}m` : text;
    if (isWithin(time, least, most)) return minutesOf(time);
    throw new InvalidArgumentError(`Use a time from ${least} to ${most}, such as 30m or 8h.`);
  };
}

function subject(text: string): string {
  if (text.startsWith("system:")) throw new InvalidArgumentError("Kubernetes reserves system: names. Use another.");
  if (/^[^\p{C}]{1,64}$/u.test(text) && text.trim() === text) return text;
  throw new InvalidArgumentError("Use 1 to 64 printable characters, with no space around them.");
}

function webAddress(text: string): string {
  if (/^https?:\/\/[^@\s]+$/.test(text) && URL.canParse(text)) return text;
  throw new InvalidArgumentError("Use an http:// or https:// URL with no credentials.");
}

/** npm moves to the package's folder, and paths are meant from where it was called. */
function fromCaller(path: string): string {
  return resolve((process.env.npm_lifecycle_event === "cluster" && process.env.INIT_CWD) || ".", path);
}

export const program = new Command("kubeadm-aws")
  .option("-s, --stack <name>", "the stack, if not the selected one")
  .option("--cluster <name>", "the Cluster, if the stack has several");
const stack = (): string | undefined => program.opts<{ stack?: string }>().stack;
const cluster = (): string | undefined => program.opts<{ cluster?: string }>().cluster;

addOperations(program, () => readCluster(stack(), cluster()));

definePlan(program.command("plan")).hook("preAction", (plan) => {
  process.chdir(fromCaller("."));
  // The program takes --stack for itself, wherever it stands.
  if (stack() === undefined) return;
  if (plan.getOptionValue("file")) plan.error("error: option '--stack' cannot be used with option '--file'");
  plan.setOptionValue("stack", stack());
});

program
  .command("join-command")
  .description("print a `kubeadm join` command for a worker that the stack does not manage")
  .option("--ttl <time>", "how long its token lasts, from 1m to 1d; a bare number is minutes", duration("1m", "1d"), 15)
  .action(async ({ ttl }: { ttl: number }) => console.log(await joinCommand(readOutputs(stack(), cluster()), ttl)));

program
  .command("kubeconfig")
  .description("print a short-lived kubeconfig for one person, or with --oidc one for anyone")
  .addOption(new Option("--oidc", "sign in by api.oidc; it holds no secret").conflicts(["user", "group", "ttl"]))
  .option("--user <name>", "who it is for", subject)
  .option("--group <name>", "a group of theirs; repeatable", (text, all: string[] = []) => [...all, subject(text)])
  .option(
    "--ttl <time>",
    "how long it lasts, from 10m to 30d and at most certificates.lifetime (default: 8h)",
    duration("10m", "30d"),
  )
  .action(async (options: { oidc?: boolean; user?: string; group?: string[]; ttl?: number }) => {
    const { oidc, user, group: groups = [], ttl: minutes = 8 * minutesIn.h } = options;
    if (oidc) return void process.stdout.write(signOnKubeconfig(readOutputs(stack(), cluster())));
    if (!user) throw new Error("Say who it is for with --user <name>, or pass --oidc.");
    const { text, end } = await personalKubeconfig(readOutputs(stack(), cluster()), { user, groups, minutes });
    process.stdout.write(text);
    console.error(`It ends at ${end.toISOString()}, and only a rotation of the keys revokes it before then.`);
  });

const takeOver = [
  "--take-over",
  "clear the lock of a killed run that had this flag; no two such runs may overlap",
  false,
] as const;

program
  .command("up")
  .description("run `pulumi up` from outside adminCidrs, with this address let in meanwhile")
  .requiredOption("--address-url <url>", "a service that answers with its caller's IPv4 address", webAddress)
  .option(...takeOver)
  .action(({ addressUrl, takeOver }: { addressUrl: string; takeOver: boolean }) => up(stack(), addressUrl, takeOver));

program
  .command("close")
  .description("close what an interrupted `up` of this command has left open")
  .option(...takeOver)
  .action(({ takeOver }: { takeOver: boolean }) => closeOpenings(stack(), takeOver));

program
  .command("review")
  .description("print `plan --markdown` for the stack files, each against its version in a git commit")
  .requiredOption("--base <commit>", "the commit before the change, such as origin/main")
  .option("--manifests <dir>", "judge whether the workloads in this folder fit each stack", fromCaller)
  .action(({ base, manifests }: { base: string; manifests?: string }) => {
    const { markdown, passed } = reviewStacks(base, manifests);
    console.log(markdown);
    process.exitCode = passed ? 0 : 1;
  });

program
  .command("comment")
  .description("in a workflow_run job, put a report on the pull request that started the run")
  .requiredOption("--report <file>", "the Markdown that `review` printed")
  .action(async ({ report }: { report: string }) => console.log(await comment(report, process.env)));
