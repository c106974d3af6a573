import type { Finding } from "../model/findings";
import type { MachineSpec } from "../model/machines";
import type { Spec } from "../model/settings";
import type { Release } from "./input/objects";
import { judge } from "./judge";
import { planNodes, type SizeOf } from "./nodes";

export type { Release, SizeOf };

/** Judges all releases together against the planned nodes. They fit if no finding is an error or unknown. */
export function checkFit(spec: Spec, machines: MachineSpec[], sizeOf: SizeOf, releases: Release[]): Finding[] {
  if (releases.length === 0) return [];
  return judge({ spec, machines, nodesOf: (planned) => planNodes(planned, sizeOf) }, releases);
}
