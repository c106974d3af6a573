// The second worker of a 3 + 2 cluster and then the next minor version, by `pulumi up` and by the kubeadm guides.
import { eventually, get } from "../scenarios/support/run";
import { edit, saveKubeconfig, succeeds, up } from "../scenarios/support/stack";
import { startWriter, type Writes } from "../scenarios/support/writer";
import { readyAt, threeAndTwo } from "./lab/cluster";
import { followGuide } from "./lab/guide";
import { against, type Row, time } from "./row";

const [older, newer] = ["1.33.4", "1.34.3"];
const start = { ...threeAndTwo, kubernetesVersion: older, "workers.general.count": 1 };

async function allRun(version: string): Promise<void> {
  const { items } = (await get("nodes")) as { items: { status: { nodeInfo: { kubeletVersion: string } } }[] };
  if (items.some(({ status }) => status.nodeInfo.kubeletVersion !== `v${version}`))
    throw new Error("A Node is behind.");
}

async function timeBoth(
  addWorker: () => Promise<unknown>,
  upgrade: () => Promise<unknown>,
): Promise<Writes & { worker: number; upgrade: number }> {
  await readyAt(4);
  edit({ "workers.general.count": 2 });
  const worker = await time(() => addWorker().then(() => readyAt(5)));
  edit({ kubernetesVersion: newer });
  const stop = startWriter();
  const took = await time(async () => {
    await upgrade();
    await eventually(120, () => allRun(newer));
    await readyAt(5);
  });
  const result = { worker, upgrade: took, ...(await stop()) };
  console.error(`One more worker took ${Math.round(worker)} s, and the upgrade ${Math.round(took)} s.`);
  return result;
}

const failed = ({ failures, acknowledged, longestGapMs }: Writes): string =>
  `${failures.length} of ${acknowledged + failures.length}; longest gap ${(longestGapMs / 1000).toFixed(1)} s`;

export async function measure(): Promise<Row[]> {
  edit(start);
  await up();
  await saveKubeconfig();
  const ours = await timeBoth(up, up);
  await succeeds("destroy", "--yes", "--skip-preview");

  edit(start);
  const guide = await followGuide("machines");
  const theirs = await timeBoth(guide.addWorkers, () => guide.upgrade(newer));
  return [
    against("One more worker", ours.worker, "the kubeadm guide", theirs.worker, 0.5),
    against("Upgrade of 3 + 2 by a minor version", ours.upgrade, "the kubeadm guide", theirs.upgrade, 0.8),
    {
      work: "… its failed writes",
      figure: failed(ours),
      against: failed(theirs),
      target: { text: "none", met: ours.failures.length === 0 },
    },
  ];
}
