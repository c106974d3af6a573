// Rebuilds the control plane from a snapshot: one machine starts with its data, and `control-plane` joins the others.
import { kubeadmArguments } from "../../components/kubeadm/cloud-init";
import type {
  BootstrapInput,
  ControlPlaneSetup,
  Restore,
  RestoreInput,
  WantedNode,
} from "../../components/kubeadm/step-inputs";
import { say } from "../remote/log";
import { all, reason, Refusal } from "../remote/retry";
import { founding } from "./founding";
import { type Inspection, Link, patience } from "./link";
import { forgetReleases, moveIn } from "./restored-data";
import { clearTokens } from "./tokens";
import { setBypass } from "./webhooks";

export async function restore(input: RestoreInput): Promise<void> {
  if (input.restore) await restoreOnce(input, input.restore, { clusterUid: input.clusterUid });
}

/** The cluster that the snapshot must be of or, in a new stack, the releases that Pulumi takes over. */
type Target = Partial<Pick<RestoreInput, "clusterUid"> & Pick<BootstrapInput, "releases">>;

export async function restoreOnce(
  input: ControlPlaneSetup,
  order: Restore,
  { clusterUid, releases }: Target,
): Promise<void> {
  const { id, snapshot, region, oldMembers } = order;
  const nodes = input.controlPlanes;
  const untouched = (error: unknown): never => {
    throw new Refusal(`Nothing was stopped or restored. ${reason(error)}`);
  };
  const link = await Link.open(input, patience.booting, clusterUid);
  const run = (node: WantedNode, action: string, more: object = {}): Promise<string> =>
    link.on(node, patience.running, (shell) => shell.run("restore", { ...more, id, action }));
  const commit = (): Promise<unknown> => all(nodes.map((node) => run(node, "commit")));

  // Every one of them, since a machine that is silent may still hold a member.
  const wait = ({ instanceId }: WantedNode): number =>
    oldMembers.includes(instanceId) ? patience.running : patience.booting;
  await all(nodes.map((node) => link.prepare(node, wait(node)))).catch(untouched);
  // Pulumi may have been killed before the record was written.
  if ((await all(nodes.map((node) => run(node, "look")))).includes("done")) return void (await commit());

  const beyondReach = oldMembers.filter((old) => !nodes.some(({ instanceId }) => instanceId === old));
  if (beyondReach.length > 0) {
    const fix = "Terminate it in EC2 and run `pulumi up` again, or restore first and remove it afterwards.";
    untouched(`${beyondReach.join(", ")} is no longer wanted, and could still run a member of the old etcd. ${fix}`);
  }
  const { node, settings, entry } = founding(link, input);
  say(`${node.name}: fetching and checking ${snapshot}`);
  const checks = {
    keysDigest: input.keysDigest,
    ca: input.admin.ca,
    clusterUid,
    kubeadm: kubeadmArguments(input.software),
  };
  await run(node, "fetch", { snapshot, region, name: node.name, advertiseIp: node.advertiseIp, ...checks }).catch(
    untouched,
  );

  for (const { name } of nodes) say(`${name}: stopping, and setting its etcd data aside`);
  await all(nodes.map((each) => run(each, "stop")));
  say(`${node.name}: starting from the snapshot`);
  await run(node, "start", { ...settings, advertiseIp: node.advertiseIp });
  // This machine has no pod network yet, so none of them can answer.
  await setBypass(link.api, () => Promise.resolve(true));
  await moveIn(link, node, entry);
  if (releases) await forgetReleases(link.api, releases);
  await run(node, "finish");
  await clearTokens(link.api, "control-plane");
  await commit();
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
