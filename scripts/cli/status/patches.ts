// How up to date each machine is.
import pLimit from "p-limit";
import { generationSetting } from "../../../components/model/machine-names";
import type { PatchState } from "../../../components/model/node-scripts";
import type { Io } from "../../remote/io";
import { runOn } from "../reach";
import type { StackCluster } from "../state";

export interface MachinePatches {
  name: string;
  kernel: string;
  containerd: string;
  /** Absent if its file system does not say. */
  imageDays?: number;
  rebootPending: boolean;
  /** The setting to raise, if it should be replaced. */
  replaceBy?: string;
}

const oldImageDays = 90;

/** sshd turns away more than ten logins at once, and a bastion sees them all. */
const loginsAtOnce = 8;

export function judgePatches(
  name: string,
  { imageBuilt, rebootDue, ...versions }: PatchState,
  now: number,
): MachinePatches {
  const imageDays = imageBuilt > 0 ? Math.floor((now / 1000 - imageBuilt) / 86_400) : undefined;
  const due = rebootDue > 0 || (imageDays ?? 0) > oldImageDays;
  return {
    name,
    ...versions,
    imageDays,
    rebootPending: rebootDue > 0,
    replaceBy: due ? generationSetting(name) : undefined,
  };
}

/** A machine that does not answer is left out. */
export async function observePatches(io: Io, cluster: StackCluster, names: string[]): Promise<MachinePatches[]> {
  const limit = pLimit(loginsAtOnce);
  const ask = async (name: string): Promise<MachinePatches> =>
    judgePatches(name, JSON.parse(await runOn(io, cluster, name, "patches", {})) as PatchState, io.clock.now());
  return (await Promise.all(names.map((name) => limit(() => ask(name)).catch(() => [])))).flat();
}

export function patchesRow({
  name,
  kernel,
  containerd,
  imageDays,
  rebootPending,
  replaceBy,
}: MachinePatches): string[] {
  return [
    name,
    imageDays === undefined ? "image of unknown age" : `image ${imageDays} d old`,
    `kernel ${kernel}`,
    `containerd ${containerd}`,
    [rebootPending && "reboot pending", replaceBy && `to replace it, raise ${replaceBy}`].filter(Boolean).join("; "),
  ];
}
