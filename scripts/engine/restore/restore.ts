// Rebuilds the control plane from a snapshot: one machine starts with its data, and `control-plane` joins the others.
import { kubeadmOnly } from "../../../components/model/kubeadm/cloud-init";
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
import { adaptRestoredData, forgetReleases } from "./restored-data";

export async function restore(io: Io, input: RestoreInput): Promise<void> {
  if (input.restore) await restoreOnce(io, input, input.restore, { clusterUid: input.clusterUid });
}

/** The cluster that the snapshot must be of or, in a new stack, the releases that Pulumi takes over. */
type Target = Partial<Pick<RestoreInput, "clusterUid"> & Pick<BootstrapInput, "releases">>;

export async function restoreOnce(
  io: Io,
  input: ControlPlaneSetup,
  order: Restore,
  { clusterUid, releases }: Target,
): Promise<void> {
  const { id, snapshot, region, oldMembers } = order;
  const nodes = input.controlPlanes;
  const untouched = (error: unknown): never => {
    throw new Refusal(`Nothing was stopped or restored. ${reason(error)}`);
  };
  const cluster = await ClusterConnection.open(io, input, sshSeconds.booting, clusterUid);
  const run = (node: WantedNode, action: RestoreAction): Promise<string> =>
    cluster.on(node, sshSeconds.running, (shell) => shell.run("restore", { ...action, id }));
  const commit = (): Promise<unknown> => all(nodes.map((node) => run(node, { action: "commit" })));

  // Every one of them, since a machine that is silent may still hold a member.
  const wait = ({ instanceId }: WantedNode): number =>
    oldMembers.includes(instanceId) ? sshSeconds.running : sshSeconds.booting;
  await all(nodes.map((node) => cluster.prepare(node, wait(node)))).catch(untouched);
  // Pulumi may have been killed before the record was written.
  if ((await all(nodes.map((node) => run(node, { action: "look" })))).includes("done")) return void (await commit());

  const beyondReach = oldMembers.filter((old) => !nodes.some(({ instanceId }) => instanceId === old));
  if (beyondReach.length > 0) {
    if (await oldMembersHaveDone(cluster, id)) return void (await commit());
    const fix =
      "If this restore was done before, take `restore` out. Otherwise terminate it in EC2 and run `pulumi up` again, " +
      "or restore first and remove it afterwards.";
    untouched(`${beyondReach.join(", ")} is no longer wanted, and could still run a member of the old etcd. ${fix}`);
  }
  const { node, settings, entry } = firstControlPlane(cluster, input);
  say(`${node.name}: fetching and checking ${snapshot}`);
  const checks = {
    keysDigest: input.keysDigest,
    ca: input.admin.ca,
    clusterUid,
    kubeadm: kubeadmOnly(input.software),
  };
  await run(node, {
    action: "fetch",
    snapshot,
    region,
    name: node.name,
    advertiseIp: node.advertiseIp,
    ...checks,
  }).catch(untouched);

  for (const { name } of nodes) say(`${name}: stopping, and setting its etcd data aside`);
  await all(nodes.map((each) => run(each, { action: "stop" })));
  say(`${node.name}: starting from the snapshot`);
  await run(node, { action: "start", ...settings, advertiseIp: node.advertiseIp });
  // This machine has no pod network yet, so none of them can answer.
  await setBypass(cluster.api, () => Promise.resolve(true));
  await adaptRestoredData(cluster, node, entry);
  if (releases) await forgetReleases(cluster.api, releases);
  await run(node, { action: "finish" });
  await clearTokens(cluster.api, "control-plane");
  await commit();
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
