// A 3 + 2 cluster by `pulumi up`, and by the kubeadm guide's steps on the same machines, in turns.
import { succeeds } from "../scenarios/support/stack";
import { build, readyAt, threeAndTwo } from "./lab/cluster";
import { followGuide } from "./lab/guide";
import { firstBoot, type Stretch } from "./lab/timeline";
import { against, median, type Row, seconds } from "./row";

const destroy = (...where: string[]): Promise<string> => succeeds("destroy", "--yes", "--skip-preview", ...where);

async function byPulumi(): Promise<{ took: number; path: Stretch[] }> {
  const { ready, path } = await build(threeAndTwo);
  const booted = await firstBoot();
  await destroy();
  return { took: (ready - booted) / 1000, path: path.filter(({ end }) => end > booted) };
}

async function byGuide(round: number): Promise<number> {
  const { where } = await followGuide(`machines-${round}`);
  const took = ((await readyAt(5)) - (await firstBoot())) / 1000;
  await destroy(...where);
  return took;
}

export async function measure(): Promise<Row[]> {
  const [ours, theirs]: [{ took: number; path: Stretch[] }[], number[]] = [[], []];
  for (let round = 0; round < 3; round++) {
    ours.push(await byPulumi());
    theirs.push(await byGuide(round));
    console.error(`Round ${round + 1}: ${seconds(ours[round].took)} against ${seconds(theirs[round])}`);
  }
  const { took, path } = ours.toSorted((a, b) => a.took - b.took)[1];
  return [
    against("3 + 2, from the first boot to all Nodes Ready", took, "the kubeadm guide", median(theirs), 0.8),
    ...path.map(({ name, took }) => ({ work: `… ${name}`, figure: seconds(took) })),
  ];
}
