import type { MachineChange } from "../../../components/review/changes";
import { groupBy } from "../../../components/review/machine-words";

const maxBoxes = 60;

const outlines = {
  create: "stroke:#1a7f37,stroke-width:3px",
  update: "stroke:#0969da,stroke-width:3px",
  replace: "stroke:#bf8700,stroke-width:3px",
  remove: "stroke:#cf222e,stroke-width:3px,stroke-dasharray:5",
  keep: "stroke:#8c959f",
};

/** The zones, with a box for each pool's machines that share a fate. Nothing if there are none or too many to read. */
export function picture(machines: MachineChange[]): string | undefined {
  const boxes = groupBy(machines, ({ zone, pool, change }) => [zone, pool, change].join()).map((group, index) => ({
    ...group[0],
    id: `box${index}`,
    title: group.length === 1 ? group[0].slot : `${group.length} of ${group[0].pool}`,
  }));
  if (boxes.length === 0 || boxes.length > maxBoxes) return undefined;
  const zones = groupBy(boxes, ({ zone }) => zone).flatMap((inside, index) => [
    `subgraph zone${index}[${label(inside[0].zone)}]`,
    ...inside.map(
      ({ id, title, instanceType, change }) => `  ${id}[${label(title, instanceType, change)}]:::${change}`,
    ),
    "end",
  ]);
  const planes = boxes.filter(({ role }) => role === "control-plane");
  const lines = [
    'api(["API load balancers"])',
    ...zones,
    ...planes.map(({ id, change }) => `api ${change === "remove" ? "-.->" : "-->"} ${id}`),
    ...Object.entries(outlines).map(([change, style]) => `classDef ${change} ${style}`),
  ];
  return ["flowchart TB", ...lines].join("\n  ");
}

/** Users' names go only here, never in an id, where a pool named `end` would be syntax. */
export function label(...lines: string[]): string {
  const escape = (line: string): string => line.replace(/[^a-z0-9 .-]/giu, (found) => `#${found.codePointAt(0)};`);
  return `"${lines.map(escape).join("<br>")}"`;
}
