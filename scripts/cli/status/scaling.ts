// What `status` sees of scaling pools, and what it makes of that.
import { generationSetting } from "../../../components/model/machine-names";
import { parseScalingName } from "../../../components/model/scaling-names";
import { readiness } from "../../engine/cluster/node-status";
import { idlePrograms } from "../../engine/cluster/programs";
import type { ClusterState } from "../../engine/observe";
import { mostAreSick, sickSeconds } from "../../engine/scaling/healing";
import { programNames } from "../../engine/scaling/programs";
import { readStored } from "../../engine/scaling/stored";
import type { Reader } from "../../remote/replies";
import type { Problem } from "./problems";

export interface ScalingHealth {
  /** The programs that run on no control plane. */
  idle: string[];
  /** The pools whose roll has not ended. */
  rolling: string[];
  notReady: string[];
  /** Whether so many workers are not Ready that none is replaced. */
  healingPaused: boolean;
}

export async function observeScaling(read: Reader, { nodes }: ClusterState): Promise<ScalingHealth> {
  return {
    idle: await idlePrograms(read, programNames),
    rolling: [...((await readStored(read))?.rolls.keys() ?? [])],
    notReady: [...nodes].flatMap(([name, node]) =>
      parseScalingName(name) && readiness(node).status !== "True" ? name : [],
    ),
    healingPaused: mostAreSick([...nodes.values()]),
  };
}

export function scalingProblems({ idle, rolling, notReady, healingPaused }: ScalingHealth): Problem[] {
  const waiting = healingPaused
    ? "Most workers are down, so none is replaced. Find the common cause, or raise"
    : `Unless it holds a local volume, it is replaced after ${sickSeconds / 60} minutes. To replace the pool, raise`;
  return [
    ...idle.map((name) => ({ what: `${name} runs on no control plane.`, fix: "Look at its pods in kube-system." })),
    ...rolling.map((pool) => ({ what: `The pool ${pool} is half-way through a change.`, fix: "Run `pulumi up`." })),
    ...notReady.map((name) => ({
      what: `${name} is not Ready.`,
      fix: `${waiting} ${generationSetting(name)}.`,
    })),
  ];
}
