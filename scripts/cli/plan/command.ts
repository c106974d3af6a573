// Checks and cost from a stack file alone, as `npm run plan` and as `kubeadm-aws plan`.
import { dirname } from "node:path";
import { type Command, Option } from "commander";
import { renderStack } from "./charts";
import { Unreadable } from "./files";
import { readManifests } from "./manifests";
import { asMarkdown } from "./markdown";
import { findProject, stackFile } from "./project";
import { onlyFindings, type Review, review } from "./review";
import { readStackFile } from "./stack-file";
import { asText } from "./text";

interface Options {
  stack: string;
  file?: string;
  previous?: string;
  manifests?: string;
  json?: true;
  markdown?: true;
}

export function definePlan(command: Command): Command {
  return command
    .summary("check a stack file, and list its machines and cost")
    .description("Checks a stack file, and lists its machines and cost. Needs no credentials, state or Pulumi CLI.")
    .addOption(new Option("-s, --stack <name>", "read Pulumi.NAME.yaml").default("dev").conflicts("file"))
    .option("--file <file>", "read this stack file, with the nearest Pulumi.yaml")
    .option("--previous <file>", "the stack file before the change; an empty one means a new cluster")
    .option("--manifests <dir>", "judge whether the workloads in this folder fit")
    .addOption(new Option("--json", "print one JSON object").conflicts("markdown"))
    .option("--markdown", "print a comment for a pull request")
    .action(plan);
}

async function plan(options: Options): Promise<void> {
  const result = await reviewFiles(options);
  const title = options.file ?? `stack ${options.stack}`;
  console.log(options.json ? JSON.stringify(result, null, 2) : (options.markdown ? asMarkdown : asText)(title, result));
  process.exitCode = result.findings.some(({ severity }) => severity === "error") ? 1 : 0;
}

async function reviewFiles({ stack, file, previous, manifests }: Options): Promise<Review> {
  try {
    const project = findProject(dirname(file ?? "."), ".");
    const inputs = {
      stack: readStackFile(file ?? stackFile(project, stack), project),
      previous:
        previous === undefined ? undefined : readStackFile(previous, findProject(dirname(previous), project.root)),
      manifests: manifests === undefined ? undefined : readManifests(manifests),
    };
    return review({ ...inputs, charts: await renderStack(inputs.stack, project.root) });
  } catch (cause) {
    if (cause instanceof Unreadable) return onlyFindings([cause.finding]);
    throw cause;
  }
}
