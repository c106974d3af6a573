// Rebuilds the control plane from a snapshot: one machine starts with its data, and `control-plane` joins the others.
import { kubeadmOnly } from "../../../components/model/kubeadm/cloud-init";
import { encryptionFile } from "../../../components/model/kubeadm/keyring";
import type { RestoreAction } from "../../../components/model/node-scripts";
import type {
  BootstrapInput,
  ControlPlaneSetup,
  Restore,
  RestoreInput,
  WantedNode,
} from "../../../components/model/step-inputs";
import { all, reason, Refusal } from "../../remote/errors";
import type { Io } from "../../remote/io";
import { say } from "../../remote/log";
import { firstControlPlane } from "../bootstrap/first-control-plane";
import { clearTokens } from "../cluster/tokens";
import { setBypass } from "../cluster/webhooks";
import { ClusterConnection, sshSeconds } from "../connection";
import { Ledger, peekAtLedger } from "../ledger";
import { type Inspection, inspectLeaving } from "../machines/inspection";
import { reconcile } from "../reconcile";
import { nothingStopped, planRestore, type RestoreStage, type RestoreState } from "./plan";
import { adaptRestoredData, forgetReleases } from "./restored-data";

export async function restore(io: Io, input: RestoreInput): Promise<void> {
  if (input.restore) await restoreOnce(io, input, input.restore, { clusterUid: input.clusterUid });
}

/** The cluster that the snapshot must be of or, in a new stack, the releases that Pulumi takes over. */
type Target = Partial<Pick<RestoreInput, "clusterUid"> & Pick<BootstrapInput, "releases">>;

export async function restoreOnce(io: Io, input: ControlPlaneSetup, order: Restore, target: Target): Promise<void> {
  const { id, oldMembers } = order;
  const nodes = input.controlPlanes;
  const cluster = await ClusterConnection.open(io, input, sshSeconds.booting, target.clusterUid);
  const run: Run = (node, action) =>
    cluster.on(node, sshSeconds.running, (shell) => shell.run("restore", { ...action, id }));
  const beyondReach = oldMembers.filter((old) => !nodes.some(({ instanceId }) => instanceId === old));
  const wait = ({ instanceId }: WantedNode): number =>
    oldMembers.includes(instanceId) ? sshSeconds.running : sshSeconds.booting;
  await all(nodes.map((node) => cluster.prepare(node, wait(node)))).catch(untouched);
  await reconcile<RestoreState, RestoreStage>({
    async look() {
      // Every one of them, since a machine that is silent may still hold a member.
      const marked = (await all(nodes.map((node) => run(node, { action: "look" })))).includes("done");
      return { beyondReach, done: marked || (beyondReach.length > 0 && (await oldMembersHaveDone(cluster, id))) };
    },
    plan: planRestore,
    actions: {
      fetch: () => fetchSnapshot(cluster, input, order, target, run).catch(untouched),
      "replace-data": () => replaceData(cluster, input, target, run),
      commit: () => all(nodes.map((node) => run(node, { action: "commit" }))),
    },
  });
}

type Run = (node: WantedNode, action: RestoreAction) => Promise<string>;

function untouched(error: unknown): never {
  throw new Refusal(`${nothingStopped} ${reason(error)}`);
}

async function fetchSnapshot(
  cluster: ClusterConnection,
  input: ControlPlaneSetup,
  { snapshot, region }: Restore,
  { clusterUid }: Target,
  run: Run,
): Promise<void> {
  const { node } = firstControlPlane(cluster, input);
  const { name, advertiseIp } = node;
  say(`${name}: fetching and checking ${snapshot}`);
  const checks = { keysDigest: input.keysDigest, ca: input.admin.ca, clusterUid, kubeadm: kubeadmOnly(input.software) };
  const encryptionKeys = input.files[encryptionFile]?.match(/(?<=name: )key\S+/g) ?? [];
  await run(node, { action: "fetch", snapshot, region, name, advertiseIp, encryptionKeys, ...checks });
}

/** One action, since the cluster is down until it ends, and a run that is cut short begins it anew. */
async function replaceData(
  cluster: ClusterConnection,
  input: ControlPlaneSetup,
  { releases }: Target,
  run: Run,
): Promise<void> {
  const { node, settings, entry } = firstControlPlane(cluster, input);
  for (const { name } of input.controlPlanes) say(`${name}: stopping, and setting its etcd data aside`);
  await all(input.controlPlanes.map((each) => run(each, { action: "stop" })));
  say(`${node.name}: starting from the snapshot`);
  await run(node, { action: "start", ...settings, advertiseIp: node.advertiseIp });
  // This machine has no pod network yet, so none of them can answer.
  await setBypass(cluster.api, () => Promise.resolve(true));
  await adaptRestoredData(cluster, node, entry);
  if (releases) await forgetReleases(cluster.api, releases);
  await run(node, { action: "finish" });
  await clearTokens(cluster.api, "control-plane");
  // At once, so that it is not done a second time if another machine has died meanwhile.
  await run(node, { action: "commit" });
}

/** For when the record is lost, and the same edit replaces every machine that holds the marker. */
async function oldMembersHaveDone(cluster: ClusterConnection, id: string): Promise<boolean> {
  const { hosts, admin } = cluster.access;
  if (!(await peekAtLedger(cluster.io, hosts.public, admin).catch(() => undefined))) return false;
  const machines = await inspectLeaving(cluster, await Ledger.read(cluster.api));
  return Object.keys(restoreMarkers(machines)).some((path) => path.endsWith(`/${id}/done`));
}

/** Going on would take half a restore for a cluster, and leave its id free to restore again. */
export function refuseUnfinishedRestore(machines: Inspection[]): void {
  if (!machines.some(({ restoring }) => restoring)) return;
  throw new Refusal(
    "A restore has stopped the old etcd and has not finished. Set `restore` again, and run `pulumi up`.",
  );
}

/** For a control plane that joins: with these it knows which restores are done, should the record be lost. */
export function restoreMarkers(machines: Inspection[]): Record<string, string> {
  return Object.fromEntries(machines.flatMap(({ restoreMarkers: paths }) => paths.map((path) => [path, ""])));
}
