// The step that makes every wanted control plane a working member, with the wanted version and settings.
import type { ControlPlaneInput } from "../../../components/model/step-inputs";
import { Refusal } from "../../remote/errors";
import type { Io } from "../../remote/io";
import { renewExpired } from "../certificates/renewal";
import { awaitPublic } from "../cluster/balancers";
import { putDnsBudget } from "../cluster/dns";
import { withIssuerOf } from "../cluster/issuer";
import { checkFixedSettings, readConfiguration, verifiesKubelets, versionIn } from "../cluster/kubeadm-config";
import { removeEnforcer } from "../cluster/network-policy";
import { clearTokens } from "../cluster/tokens";
import { ClusterConnection, sshSeconds } from "../connection";
import { keyStateOf } from "../keys/plan";
import { type Ledger, peekAtLedger } from "../ledger";
import { where } from "../machines/differences";
import { inspectAnswering, inspectLeaving } from "../machines/inspection";
import { recordMissedChanges } from "../machines/missed-changes";
import { Membership } from "../membership/membership";
import { observeForStep } from "../observe";
import { reconcile } from "../reconcile";
import { withLedger } from "../recovery";
import { refuseUnfinishedRestore, restoreMarkers } from "../restore/restore";
import { relieveFullEtcd } from "../storage/quota";
import { transitions } from "../transitions";
import { proxyVersion } from "../upgrade/upgrade";
import { controlPlaneActions } from "./actions";
import { type ControlPlaneAction, type ControlPlaneState, planControlPlane } from "./plan";
import { settingsDigest } from "./settings";

/** The settings that wait for the step `system`, which says when their time has come. */
export interface Ready {
  /** Every kubelet has been seen with a certificate from the cluster's CA. */
  kubelets?: boolean;
  /** Every API server accepts the wanted issuer, and those that never will have left. */
  issuer?: boolean;
}

export async function convergeControlPlane(io: Io, input: ControlPlaneInput, ready: Ready = {}): Promise<void> {
  const listed = await peekAtLedger(io, input.hosts.public, input.admin).catch(() => undefined);
  const joined = input.controlPlanes.filter(({ name }) => listed?.includes(name) ?? true);
  // Only a machine that may still be booting is worth minutes of waiting.
  const seconds = !listed || joined.length < input.controlPlanes.length ? sshSeconds.booting : sshSeconds.running;
  const cluster = await ClusterConnection.open(io, input, seconds, input.clusterUid);
  const [due, machines] = await Promise.all([renewExpired(cluster, joined), inspectAnswering(cluster)]);
  refuseUnfinishedRestore(machines);
  await relieveFullEtcd(cluster, input);
  await withLedger(cluster, [], async (ledger) => {
    // A ledger that was made again has forgotten it.
    const unfinished = machines.filter(({ name, upgrading }) => upgrading && ledger.entries.has(name));
    await ledger.record(
      unfinished.map(({ name }) => name),
      transitions.upgradeStarted(),
    );
    // When all of them are being replaced, only the old ones know.
    const members = machines.some(({ etcdData }) => etcdData) ? machines : await inspectLeaving(cluster, ledger);
    refuseUnfinishedRestore(members);
    await checkFixedSettings(cluster.api, input.clusterConfiguration);
    refuseReplacedKeys(ledger, input);
    const running = await readConfiguration(cluster.api);
    const wanted = ready.kubelets || verifiesKubelets(running) ? input.clusterConfiguration : input.laxConfiguration;
    const clusterConfiguration = ready.issuer ? wanted : withIssuerOf(running, wanted);
    await converge({ ...input, clusterConfiguration }, cluster, ledger, due, {
      ...input.files,
      ...restoreMarkers(members),
    });
  });
  await awaitPublic(cluster, input.clusterUid);
}

function refuseReplacedKeys({ keysDigest }: Ledger, input: ControlPlaneInput): void {
  if (!keysDigest || keysDigest === input.keysDigest) return;
  throw new Refusal(
    "A CA, the service-account key or the encryption key was replaced, which would lock out the nodes or make " +
      'the Secrets unreadable. No machine has been changed. See "A key was replaced" in docs/troubleshooting.md.',
  );
}

async function converge(
  input: ControlPlaneInput,
  cluster: ClusterConnection,
  ledger: Ledger,
  dueForRenewal: string[],
  joinFiles: Record<string, string>,
): Promise<void> {
  const { controlPlanes: machines, eventsEtcd, etcdQuotaBytes: etcdQuota } = input;
  const membership = new Membership(cluster, ledger);
  await putDnsBudget(cluster.api);
  if (!input.policies) await removeEnforcer(cluster.api);
  await membership.endEarlierJoins();
  await membership.recordUnfinishedMoves();
  await clearTokens(cluster.api, "control-plane");
  const digests = new Map(machines.map((node) => [node.name, settingsDigest(input, node)]));
  const [version, keys] = [input.software.kubernetesVersion, input.keyring && keyStateOf(input.keyring)];
  const wanted = { machines, version, eventsEtcd, etcdQuota, digests, dueForRenewal, keys };
  const seen = await reconcile<ControlPlaneState, ControlPlaneAction>({
    look: () => look(input, cluster, ledger, membership),
    plan: (state, history) => planControlPlane(wanted, state, history),
    actions: controlPlaneActions(input, cluster, ledger, membership, joinFiles),
  });
  const silent = seen.members.filter(({ healthy }) => !healthy).map(({ name }) => name);
  await recordMissedChanges(
    ledger,
    machines,
    { ...seen, unreachable: new Set([...seen.unreachable, ...silent]) },
    keys,
  );
  const behind = where(ledger.entries, machines, (entry) => entry.etcdQuota !== etcdQuota).map(({ name }) => name);
  await ledger.record(behind, transitions.changeMissed());
}

async function look(
  input: ControlPlaneInput,
  cluster: ClusterConnection,
  ledger: Ledger,
  membership: Membership,
): Promise<ControlPlaneState> {
  const [state, configuration, proxy] = await Promise.all([
    observeForStep(cluster, ledger),
    readConfiguration(cluster.api),
    proxyVersion(cluster.api),
  ]);
  const published = configuration === input.clusterConfiguration && ledger.keysDigest !== undefined;
  // etcd comes last, so that its quorum is judged just before the action.
  return {
    ...state,
    configured: versionIn(configuration),
    proxy,
    published,
    publishedKeys: ledger.publishedKeys,
    ...(await membership.survey()),
  };
}
