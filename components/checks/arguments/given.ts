// Every extra argument in the settings, in one form.
import { dashed, type Program } from "../../model/kubeadm/arguments";
import { listPools } from "../../model/machines";
import type { ExtraArgs } from "../../model/program-settings";
import type { Spec } from "../../model/settings";

export interface Argument {
  program: Program;
  /** With dashes for underscores. */
  name: string;
  values: string[];
  path: string;
  /** Of the program that gets it. */
  version: string;
}

export function listArguments(spec: Spec): Argument[] {
  const list = (program: Program, owner: string, args: ExtraArgs, version = spec.kubernetesVersion): Argument[] =>
    Object.entries(args).map(([name, values]) => ({
      program,
      name: dashed(name),
      values,
      path: `${owner}.${name}`,
      version,
    }));
  return [
    ...(["apiServer", "controllerManager", "scheduler"] as const).flatMap((program) =>
      list(program, `controlPlane.extraArgs.${program}`, spec.controlPlane.extraArgs[program]),
    ),
    ...listPools(spec).flatMap(([owner, pool]) =>
      list(
        "kubelet",
        `${owner}.kubelet.extraArgs`,
        pool.kubelet.extraArgs,
        "kubernetesVersion" in pool ? pool.kubernetesVersion : undefined,
      ),
    ),
  ];
}
