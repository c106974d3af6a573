import { most, plain } from "../../../components/review/markdown";
import { picture } from "./mermaid";
import { reportOf } from "./report";
import type { Review } from "./review";

/** The report for a comment on a pull request. */
export function asMarkdown(title: string, review: Review): string {
  const { verdict, findings, machines, machineNotes, costRows, costNotes } = reportOf(review);
  const findingRows = findings.map(({ severity, path, message, code }) => [severity, path, message, code]);
  const diagram = picture(review.machines);
  const [head = [], ...items] = costRows;
  return [
    `## Plan for ${plain(title)}`,
    `**${verdict}**`,
    findings.length > 0 && table(["Severity", "Where", "Finding", "Code"], shortened(findingRows)),
    "### Machines",
    shortened(machines.map((line) => [line]))
      .map(([line = ""]) => `- ${plain(line)}`)
      .join("\n"),
    ...machineNotes.map(plain),
    diagram && `\`\`\`mermaid\n${diagram}\n\`\`\``,
    "### Monthly cost",
    items.length > 0 && table(head, [...shortened(items.slice(0, -1)), ...items.slice(-1)]),
    ...costNotes.map(plain),
  ]
    .filter(Boolean)
    .join("\n\n");
}

function shortened(rows: string[][]): string[][] {
  if (rows.length <= most.rows) return rows;
  return [...rows.slice(0, most.rows), [`${rows.length - most.rows} more, which --json lists`]];
}

function table(head: string[], rows: string[][]): string {
  const lines = [head, head.map(() => "---"), ...rows.map((row) => row.map(plain))];
  return lines.map((cells) => `| ${cells.join(" | ")} |`).join("\n");
}
