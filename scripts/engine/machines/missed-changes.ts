import type { WantedNode } from "../../../components/model/step-inputs";
import { say } from "../../remote/log";
import { outageOf } from "../cluster/node-status";
import { type KeyState, kubeletKeysDiffer } from "../keys/plan";
import type { Ledger } from "../ledger";
import type { StepState } from "../observe";
import { transitions } from "../transitions";
import { interfaceDiffers, kubeletDiffers, limitsDiffer, needsMending } from "./differences";

const differences = [kubeletDiffers, limitsDiffer, interfaceDiffers, needsMending];

/** At the end of a step, which has gone on without the dead machines. The preview then notices when one is back. */
export async function recordMissedChanges(
  ledger: Ledger,
  machines: WantedNode[],
  { nodes, unreachable }: StepState,
  keys: KeyState | undefined,
): Promise<void> {
  for (const machine of machines.filter(({ name }) => ledger.entries.has(name))) {
    const { name } = machine;
    const entry = ledger.get(name);
    const behind =
      entry.restored === true ||
      kubeletKeysDiffer(entry, keys) ||
      differences.some((differs) => differs(entry, machine));
    if (behind) say(`${name} has missed a change. The first \`up\` after it is back makes it.`);
    // A Node that was deleted while the step ran is left for the next one.
    const down = nodes.has(name) || unreachable.has(name) ? outageOf(nodes.get(name)) : undefined;
    await ledger.record(name, transitions.visited(behind, down));
  }
}
