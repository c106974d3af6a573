// `npm run plan`: checks and cost from a stack file alone.
import { dirname } from "node:path";
import { Command, Option } from "commander";
import { renderStack } from "./charts";
import { Unreadable } from "./files";
import { readManifests } from "./manifests";
import { asMarkdown } from "./markdown";
import { findProject, stackFile } from "./project";
import { onlyFindings, type Review, review } from "./review";
import { readStackFile } from "./stack-file";
import { asText } from "./text";

const options = new Command("npm run plan --")
  .description("Checks a stack file, and lists its machines and cost. Needs no credentials, state or Pulumi CLI.")
  .addOption(new Option("-s, --stack <name>", "read Pulumi.NAME.yaml").default("dev").conflicts("file"))
  .option("--file <file>", "read this stack file")
  .option("--previous <file>", "the stack file before the change")
  .option("--manifests <dir>", "judge whether the workloads in this folder fit")
  .addOption(new Option("--json", "print one JSON object").conflicts("markdown"))
  .option("--markdown", "print a comment for a pull request")
  .parse()
  .opts<{ stack: string; file?: string; previous?: string; manifests?: string; json?: true; markdown?: true }>();

async function reviewFiles(): Promise<Review> {
  const { stack, file, previous, manifests } = options;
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

// npm moves to the package's folder, and paths are meant from where it was called.
if (process.env.npm_lifecycle_event === "plan" && process.env.INIT_CWD) process.chdir(process.env.INIT_CWD);

void reviewFiles().then((result) => {
  const title = options.file ?? `stack ${options.stack}`;
  console.log(options.json ? JSON.stringify(result, null, 2) : (options.markdown ? asMarkdown : asText)(title, result));
  process.exitCode = result.findings.some(({ severity }) => severity === "error") ? 1 : 0;
});
