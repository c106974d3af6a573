// Whether a restore goes ahead, and with which stage.
import { type Decision, type History, when } from "../reconcile";

export type RestoreStage = "fetch" | "replace-data" | "commit";

export interface RestoreState {
  /** A control plane has this restore's marker. Pulumi may have been killed before the record was written. */
  done: boolean;
  /** The instances that held a member when this `up` began, and that the stack no longer wants. */
  beyondReach: string[];
}

export const nothingStopped = "Nothing was stopped or restored.";

export function planRestore(
  { done, beyondReach }: RestoreState,
  history: History<RestoreStage>,
): Decision<RestoreStage> {
  if (done || history.has("replace-data")) return when(!history.has("commit"), "commit");
  if (beyondReach.length > 0) {
    const fix =
      "If this restore was done before, take `restore` out. Otherwise terminate it in EC2 and run `pulumi up` again, " +
      "or restore first and remove it afterwards.";
    const risk = `${beyondReach.join(", ")} is no longer wanted, and could still run a member of the old etcd.`;
    return { refusal: `${nothingStopped} ${risk} ${fix}` };
  }
  return { kind: history.has("fetch") ? "replace-data" : "fetch", names: [] };
}
