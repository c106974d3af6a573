// Every decision about the scaling pools. roll.ts has the sums.
import { groupAnnotation, parseScalingName } from "../../../components/model/scaling-names";
import type { ScalingPool } from "../../../components/model/step-inputs";
import type { KubeNode } from "../cluster/node-status";
import { type Decision, forAll, type History, when } from "../reconcile";
import { isLeaving } from "./marks";
import type { ScalingState } from "./observe";
import type { Roll } from "./roll";

export type ScalingAction =
  | "uncordon"
  | "delete-node"
  | "begin"
  | "set-limits"
  | "await-joins"
  | "prove-network"
  | "remove"
  | "await-end"
  | "finish";

export function planScaling(
  pools: ScalingPool[],
  { instances, nodes, due }: ScalingState,
  history: History<ScalingAction>,
): Decision<ScalingAction> {
  const staying = new Set(pools.flatMap((pool) => pool.groups.map(({ name }) => name)));
  const old = new Set(due.flatMap((roll) => roll.old.map(({ name }) => name)));
  const states = new Map(instances.map(({ name, state }) => [name, state]));
  const those = (test: (name: string, node: KubeNode) => boolean): { name: string }[] =>
    [...nodes].flatMap(([name, node]) => (parseScalingName(name) && test(name, node) ? { name } : []));
  const isOfWantedGroup = ({ metadata }: KubeNode): boolean =>
    staying.has(metadata.annotations?.[groupAnnotation] ?? "");
  const reverted = those((name, node) => isLeaving(node) && !old.has(name) && states.get(name) === "InService");
  const gone = those((name, node) => !states.has(name) && (isLeaving(node) || !isOfWantedGroup(node)));
  const wanted = due.filter((roll) => pools.some(({ name }) => name === roll.name));
  const stuck = { refusal: `${[...old].join(", ")} should leave, and can get no successor. Revert the edit.` };
  return (
    forAll("uncordon", reverted) ??
    forAll("delete-node", gone) ??
    nextOf(wanted, history) ??
    // A pool that goes comes last, so that its pods find the others in place.
    nextOf(due, history) ??
    (old.size > 0 ? stuck : undefined)
  );
}

/** After a space, a name says what is asked, so that a long roll is not taken for something that keeps being undone. */
function nextOf(rolls: Roll[], history: History<ScalingAction>): Decision<ScalingAction> {
  const beginning = rolls.flatMap(({ name, begin }) => (begin ? { name: `${name} ${JSON.stringify(begin)}` } : []));
  const limits = rolls.flatMap((roll) => roll.limits.map(({ name, min, max }) => ({ name: `${name} ${min} ${max}` })));
  const awaited = rolls.flatMap((roll) => roll.awaited.map(({ name, min }) => ({ name: `${name} ${min}` })));
  const leaving = rolls.flatMap((roll) => roll.leaving);
  const ending = rolls.flatMap((roll) => roll.ending);
  const finished = rolls.filter((roll) => roll.finish);
  return (
    forAll("begin", beginning) ??
    forAll("set-limits", limits) ??
    forAll("await-joins", awaited) ??
    when(leaving.length > 0 && !history.has("prove-network"), "prove-network") ??
    forAll("remove", leaving) ??
    forAll("await-end", ending) ??
    forAll("finish", finished)
  );
}

/** Those that an action is for. */
export function named<Item extends { name: string }>(names: string[], items: Item[]): Item[] {
  const asked = new Set(names.map((name) => name.split(" ")[0]));
  return items.filter(({ name }) => asked.has(name));
}
