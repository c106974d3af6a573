// How each of the control plane's actions is done. plan.ts decides when.
import type { ControlPlaneInput, WantedNode } from "../../../components/model/step-inputs";
import { Refusal, Unreachable } from "../../remote/errors";
import { say } from "../../remote/log";
import { Addresses } from "../addresses/addresses";
import { MemberMove } from "../addresses/member-move";
import { renewDue } from "../certificates/renewal";
import { awaitBack, awaitInternal } from "../cluster/balancers";
import { pointFlannel } from "../cluster/flannel";
import { publishConfiguration } from "../cluster/kubeadm-config";
import { alignNode } from "../cluster/nodes";
import { type ClusterConnection, sshSeconds } from "../connection";
import { keyringOf, rekey, rekeyKubelet } from "../keys/machines";
import { publishKeys } from "../keys/objects";
import { type KeyState, keyStateOf, keysText } from "../keys/plan";
import type { Ledger } from "../ledger";
import { ensureRegistered, restoreNode } from "../machines/deleted-node";
import { JoinAttempts, kubeadmJoin, prepareToJoin, recordJoin } from "../machines/join";
import { mend, setKubelet, setLimits } from "../machines/settings";
import type { Membership, Survey } from "../membership/membership";
import { replaceAdvice } from "../membership/plan";
import { type Act, eachName, eachOf } from "../reconcile";
import { setEtcdFlags } from "../storage/quota";
import { transitions } from "../transitions";
import { upgradeActions } from "../upgrade/upgrade";
import type { ControlPlaneAction, ControlPlaneState } from "./plan";
import { settingsDigest, settingsOf } from "./settings";

export function controlPlaneActions(
  input: ControlPlaneInput,
  cluster: ClusterConnection,
  ledger: Ledger,
  membership: Membership,
  joinFiles: Record<string, string>,
): Record<ControlPlaneAction, Act<ControlPlaneState>> {
  const addresses = new Addresses(cluster, ledger);
  const moves = new MemberMove(cluster, ledger, membership, addresses);
  const attempts = new JoinAttempts(cluster.clock);
  const each = (work: (node: WantedNode, seen: ControlPlaneState) => Promise<unknown>): Act<ControlPlaneState> =>
    eachOf(input.controlPlanes, work);
  const rotate = (part: keyof KeyState): Act<ControlPlaneState> =>
    eachName(async (name, seen) => {
      // Secrets may be written with either key from here on, whether this goes on or is reverted.
      if (ledger.publishedKeys) await ledger.recordPublishedKeys(null);
      const wanted = input.controlPlanes.some((node) => node.name === name);
      await rekey(cluster, ledger, membership, name, part).catch((error: unknown) => {
        if (wanted || !(error instanceof Unreachable)) throw error;
        throw new Refusal(`${error.message} The rotation stops there. ${replaceAdvice(name, seen.members.length)}`);
      });
      // One that is leaving may have had its API server stopped.
      const serves = wanted || ledger.get(name).applied !== undefined;
      if (serves) await awaitBack(cluster, input.clusterUid, { name }, seen.members);
    });
  return {
    ...upgradeActions(input, cluster, ledger),
    "follow-move": eachName((name) => moves.catchUp(name)),
    prepare: each((node) => prepareToJoin(cluster, ledger, node)),
    "remove-member": eachName((name, { members }) => membership.remove(name, members)),
    "mirror-events": (_, { members }) => membership.mirrorEvents(members, true),
    "restore-node": each((node, { nodes }) => restoreNode(cluster, ledger, node, nodes.get(node.name))),
    "set-interface": each((node) => addresses.setInterface(node)),
    mend: each((node) => mend(cluster, ledger, node)),
    "set-limits": each((node) => cluster.unlessDead(node.name, setLimits(cluster, ledger, node))),
    move: each((node, seen) => moves.move(node, () => configure(input, cluster, ledger, node, seen))),
    configure: each((node, seen) => configure(input, cluster, ledger, node, seen)),
    "set-etcd": each(async (node, seen) => {
      await ledger.record(node.name, transitions.etcdChangeStarted());
      await membership.checkRestart(node.name);
      await setEtcdFlags(cluster, node, input);
      await awaitBack(cluster, input.clusterUid, node, seen.members);
      await ledger.record(node.name, transitions.etcdChanged(input.etcdQuotaBytes));
    }),
    renew: each((node, seen) =>
      renewDue(cluster, node).then(() => awaitBack(cluster, input.clusterUid, node, seen.members)),
    ),
    "set-kubelet": each((node) => setKubelet(cluster, ledger, node)),
    mark: each((node) => alignNode(cluster.api, ledger, node)),
    "trust-keys": rotate("trusts"),
    "switch-keys": rotate("signs"),
    async "publish-keys"() {
      const ring = keyringOf(cluster);
      await publishKeys(cluster.api, ring, input.hosts.internal);
      await ledger.recordPublishedKeys(keysText(keyStateOf(ring)));
    },
    "rekey-kubelet": each((node) => rekeyKubelet(cluster, ledger, node)),
    async publish() {
      // Only now, when the machines have compared their keys with the stack's.
      if (!ledger.keysDigest) await ledger.recordKeys(input.keysDigest);
      await publishConfiguration(cluster.api, input.clusterConfiguration);
    },
    join: each(async (node) => {
      await awaitInternal(cluster);
      await recordJoin(cluster, ledger, node);
      // It takes them from the settings that were published before.
      await ledger.record(node.name, transitions.etcdChanged(input.etcdQuotaBytes));
      if (input.keyring) await ledger.record(node.name, transitions.rekeyed(keyStateOf(input.keyring)));
      await join(cluster, ledger, membership, node, joinFiles).catch((error: unknown) =>
        attempts.failed(node.name, error),
      );
    }),
  };
}

/** For a machine that has become a voter, this also finishes its join. */
async function configure(
  input: ControlPlaneInput,
  cluster: ClusterConnection,
  ledger: Ledger,
  node: WantedNode,
  survey: Survey,
): Promise<void> {
  const { state } = ledger.get(node.name);
  say(`${node.name}: applying its settings`);
  await ledger.record(node.name, transitions.configureStarted());
  await cluster.on(node, sshSeconds.running, (shell) => shell.run("configure", settingsOf(input, node)));
  if (state === "joining") await ensureRegistered(cluster, node);
  else await awaitBack(cluster, input.clusterUid, node, survey.members);
  if (state !== "ready" && node.advertiseIp !== node.privateIp) await pointFlannel(cluster.api, node);
  await ledger.record(node.name, transitions.configured(settingsDigest(input, node)));
  await alignNode(cluster.api, ledger, node);
}

async function join(
  cluster: ClusterConnection,
  ledger: Ledger,
  membership: Membership,
  node: WantedNode,
  files: Record<string, string>,
): Promise<void> {
  if (!cluster.access.eventsEtcd) return kubeadmJoin(cluster, node, { files });

  // The new API server needs its Events member before kubeadm has finished, so that is promoted alongside.
  const peer = { name: node.name, address: node.advertiseIp };
  await ledger.record(node.name, transitions.eventsEtcdStarted());
  const eventsPod = await membership.events.admit(peer);
  let joining = true;
  const promote = async (): Promise<void> => {
    for (; joining; await cluster.clock.pause(1)) {
      const members = await membership.etcd.members();
      if (members.some(({ name, learner }) => name === node.name && !learner)) return membership.events.promote(peer);
    }
  };
  // If this fails, so does the join, with the better message.
  const promoted = promote().catch(() => undefined);
  await kubeadmJoin(cluster, node, { files, eventsPod }).finally(() => {
    joining = false;
    return promoted;
  });
}
