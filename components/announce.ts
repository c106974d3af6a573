// Says in a preview what the edit will do.
import { appendFileSync } from "node:fs";
import * as pulumi from "@pulumi/pulumi";
import { printable } from "./model/findings";
import { most, plain } from "./review/markdown";

/** Names a file that gets the same as Markdown, for a comment on a pull request. */
const reportVariable = "KUBEADM_AWS_REPORT";

export function announce(lines: string[], cluster: pulumi.Resource): void {
  if (!pulumi.runtime.isDryRun() || lines.length === 0) return;
  void pulumi.log.info(lines.map(printable).join("\n"), cluster);
  const file = process.env[reportVariable];
  if (!file) return;
  const rest = lines.length > most.rows ? [`${lines.length - most.rows} more, which the run's log has`] : [];
  const items = [...lines.slice(0, most.rows), ...rest].map((line) => `- ${plain(line)}\n`);
  appendFileSync(file, `${items.join("")}\n`);
}
