import { describeFinding, printable } from "../../components/spec/findings";
import { reportOf } from "./report";
import type { Review } from "./review";

/** The report for a terminal. */
export function asText(title: string, review: Review): string {
  const { verdict, findings, machines, machineNotes, costRows, costNotes } = reportOf(review);
  const section = (heading: string, ...parts: string[][]): string[] => {
    const blocks = parts
      .filter((lines) => lines.length > 0)
      .map((lines) => lines.map((line) => `  ${line}`).join("\n"));
    return blocks.length > 0 ? [`${heading}\n${blocks.join("\n\n")}`] : [];
  };
  return [
    `Plan for ${printable(title)}`,
    ...section("Machines", machines, machineNotes),
    ...section("Monthly cost", aligned(costRows), costNotes),
    ...section(
      "Findings",
      findings.map((finding) => `${finding.severity.padEnd(7)}  ${describeFinding(finding)}`),
    ),
    verdict,
  ].join("\n\n");
}

function aligned(rows: string[][]): string[] {
  const widths = rows[0]?.map((_, column) => Math.max(...rows.map((row) => row[column]?.length ?? 0))) ?? [];
  return rows.map((row) =>
    row
      .map((cell, column) => cell.padEnd(widths[column] ?? 0))
      .join("   ")
      .trimEnd(),
  );
}
