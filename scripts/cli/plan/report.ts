// The report's words, whatever it is printed as.
import type { Finding } from "../../../components/model/findings";
import { plural } from "../../../components/model/words";
import { costNotes, costRows } from "../../../components/review/cost-words";
import { effectsOf, machineSentences } from "../../../components/review/machine-words";
import type { Review } from "./review";

export interface Report {
  verdict: string;
  findings: Finding[];
  machines: string[];
  machineNotes: string[];
  /** The heading first and the total last, or nothing. */
  costRows: string[][];
  costNotes: string[];
}

export function reportOf(review: Review): Report {
  const { findings, machines, cost, previousCost } = review;
  const count = (severity: Finding["severity"]): number => findings.filter((f) => f.severity === severity).length;
  const counts = `${plural(count("error"), "error")}, ${plural(count("warning"), "warning")}, ${count("unknown")} unknown`;
  return {
    verdict: `${count("error") > 0 ? "Refused" : "Passed"}: ${counts}.`,
    findings,
    machines: machineSentences(machines),
    machineNotes: machines.length > 0 ? machineNotes(review) : ["They cannot be listed; the findings say why."],
    costRows: cost.items.length > 0 ? costRows(cost, previousCost) : [],
    costNotes: cost.items.length > 0 ? costNotes(cost, previousCost) : ["Unknown."],
  };
}

function machineNotes({ machines, findings, zonesAssumed, previousCost }: Review): string[] {
  return [
    findings.some(({ severity }) => severity === "error") && "None of this happens while there is an error.",
    !previousCost && "This is a new cluster's list. To see a change, pass the earlier file as --previous.",
    ...effectsOf(machines),
    zonesAssumed &&
      "A count of zones is taken to mean a, b, c and so on. AWS may offer others, which changes the machines' names.",
  ].filter((note) => typeof note === "string");
}
