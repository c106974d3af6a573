// `npm run cluster`: the operator's commands for a live stack.
import { Command, InvalidArgumentError } from "commander";
import { reason } from "../remote/retry";
import { joinCommand } from "./join-command";
import { readOutputs } from "./stack";

function minutes(text: string): number {
  if (/^[1-9]\d*$/.test(text) && Number(text) <= 1440) return Number(text);
  throw new InvalidArgumentError("Use a whole number of minutes from 1 to 1440.");
}

const program = new Command("kubeadm-aws").option("-s, --stack <name>", "the stack, if not the selected one");
const stack = (): string | undefined => program.opts<{ stack?: string }>().stack;

program
  .command("join-command")
  .description("print a `kubeadm join` command for a worker that the stack does not manage")
  .option("--ttl <minutes>", "how long its token lasts", minutes, 15)
  .action(async ({ ttl }: { ttl: number }) => console.log(await joinCommand(readOutputs(stack()), ttl)));

program.parseAsync().catch((error: unknown) => program.error(reason(error)));
