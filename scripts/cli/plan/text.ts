import { describeFinding, printable } from "../../../components/model/findings";
import { aligned } from "./columns";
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
    ...section("Monthly cost", aligned(costRows, 3), costNotes),
    ...section(
      "Findings",
      findings.map((finding) => `${finding.severity.padEnd(7)}  ${describeFinding(finding)}`),
    ),
    verdict,
  ].join("\n\n");
}
