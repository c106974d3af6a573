// `npm run cluster`: the operator's commands for a live stack.
import { Command, InvalidArgumentError } from "commander";
import { isWithin, minutesIn, minutesOf } from "../../components/spec/duration";
import { reason } from "../remote/retry";
import { joinCommand } from "./join-command";
import { personalKubeconfig } from "./kubeconfig";
import { readOutputs } from "./stack";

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

const program = new Command("kubeadm-aws").option("-s, --stack <name>", "the stack, if not the selected one");
const stack = (): string | undefined => program.opts<{ stack?: string }>().stack;

program
  .command("join-command")
  .description("print a `kubeadm join` command for a worker that the stack does not manage")
  .option("--ttl <time>", "how long its token lasts; a bare number is minutes", duration("1m", "1d"), 15)
  .action(async ({ ttl }: { ttl: number }) => console.log(await joinCommand(readOutputs(stack()), ttl)));

program
  .command("kubeconfig")
  .description("print a short-lived kubeconfig for one person")
  .requiredOption("--user <name>", "who it is for", subject)
  .option("--group <name>", "a group of theirs; repeatable", (text, all: string[] = []) => [...all, subject(text)])
  .option("--ttl <time>", "how long it lasts (default: 8h)", duration("10m", "30d"))
  .action(async ({ user, group = [], ttl = 8 * minutesIn.h }: { user: string; group?: string[]; ttl?: number }) => {
    const { text, end } = await personalKubeconfig(readOutputs(stack()), { user, groups: group, minutes: ttl });
    process.stdout.write(text);
    console.error(`It ends at ${end.toISOString()}, and cannot be revoked before then.`);
  });

program.parseAsync().catch((error: unknown) => program.error(reason(error)));
