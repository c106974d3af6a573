// Makes every wanted control plane a working member with the wanted version and settings, one at a time. Retires none that works.
import { healthPath } from "../../../components/model/health";
import { initConfiguration } from "../../../components/model/kubeadm/node-configuration";
import { renewalTurns } from "../../../components/model/kubeadm/renewal";
import type { ControlPlaneSettings } from "../../../components/model/node-scripts";
import type { ControlPlaneInput, WantedNode } from "../../../components/model/step-inputs";
import { all, Refusal } from "../../remote/errors";
import type { Io } from "../../remote/io";
import { say } from "../../remote/log";
import { Addresses, interfaceDiffers } from "../addresses/addresses";
import { MemberMove } from "../addresses/member-move";
import { renewDue, renewExpired } from "../certificates/renewal";
import { awaitInService, awaitInternal, awaitPublic } from "../cluster/balancers";
import { putDnsBudget } from "../cluster/dns";
import { pointFlannel } from "../cluster/flannel";
import { checkFixedSettings, publishConfiguration } from "../cluster/kubeadm-config";
import { alignNode } from "../cluster/nodes";
import { clearTokens } from "../cluster/tokens";
import { ClusterConnection, sshSeconds } from "../connection";
import { type Ledger, peekAtLedger } from "../ledger";
import { digestOf, kubeletDigest } from "../ledger-entry";
import { ensureRegistered, restoreMembersNodes } from "../machines/deleted-node";
import { inspectAnswering, inspectLeaving } from "../machines/inspection";
import { JoinAttempts, kubeadmJoin, recordJoin } from "../machines/join";
import { alignKubelet } from "../machines/kubelet";
import { alignLimits } from "../machines/limits";
import { mend, needsMending } from "../machines/mend";
import { recordMissedChanges } from "../machines/missed-changes";
import { withLedger } from "../recovery";
import { refuseUnfinishedRestore, restoreMarkers } from "../restore/restore";
import { transitions } from "../transitions";
import { Upgrade } from "../upgrade/upgrade";
import { Membership, type Survey } from "./membership";

export async function convergeControlPlane(io: Io, input: ControlPlaneInput): Promise<void> {
  const listed = await peekAtLedger(io, input.hosts.public, input.admin).catch(() => undefined);
  const joined = input.controlPlanes.filter(({ name }) => listed?.includes(name) ?? true);
  // Only a machine that may still be booting is worth minutes of waiting.
  const booting = !listed || joined.length < input.controlPlanes.length;
  const cluster = await ClusterConnection.open(
    io,
    input,
    booting ? sshSeconds.booting : sshSeconds.running,
    input.clusterUid,
  );
  const [due, machines] = await Promise.all([renewExpired(cluster, joined), inspectAnswering(cluster)]);
  refuseUnfinishedRestore(machines);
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
    const joinFiles = { ...input.files, ...restoreMarkers(members) };
    await new Convergence(input, cluster, ledger, due, joinFiles).run();
  });
  await awaitPublic(cluster, input.clusterUid);
}

class Convergence {
  private readonly membership: Membership;

  constructor(
    private readonly input: ControlPlaneInput,
    private readonly cluster: ClusterConnection,
    private readonly ledger: Ledger,
    /** The control planes whose certificates should have been renewed by now. */
    private readonly due: string[],
    private readonly joinFiles: Record<string, string>,
  ) {
    this.membership = new Membership(cluster, ledger);
  }

  async run(): Promise<void> {
    const { input, cluster, ledger, membership } = this;
    await checkFixedSettings(cluster.api, input.clusterConfiguration);
    if (ledger.keysDigest && ledger.keysDigest !== input.keysDigest) {
      throw new Refusal(
        "A CA, the service-account key or the encryption key was replaced, which would lock out the nodes or make " +
          'the Secrets unreadable. No machine has been changed. See "A key was replaced" in docs/operations.md.',
      );
    }
    await putDnsBudget(cluster.api);
    await membership.endEarlierJoins();
    const addresses = new Addresses(cluster, ledger);
    const moves = new MemberMove(cluster, ledger, membership, addresses);
    let survey = await membership.survey();
    if (await moves.catchUp()) survey = await membership.survey();
    this.refuseUnlessAllCanFollow(survey);
    const joiners = input.controlPlanes.filter(({ name }) =>
      survey.actions.some((a) => a.kind === "join" && a.name === name),
    );
    const dead = await this.prepare(joiners);
    await clearTokens(cluster.api, "control-plane");

    // Booting takes minutes, in which a member may have died or come back.
    if (joiners.length > 0) survey = await membership.survey();
    survey = await this.removeUseless(survey);
    await membership.mirrorEvents(survey.members, true);
    await restoreMembersNodes(cluster, ledger, survey.members);
    // With the settings that run, so that it is the only change under way.
    const upgrade = new Upgrade(input, cluster, ledger, membership);
    survey = await upgrade.run(survey);
    const members = input.controlPlanes.filter((node) => survey.members.some(({ name }) => name === node.name));
    // On all of them first: as soon as one has moved, the others dial it from their own second address.
    for (const node of members) await addresses.addInterface(node);
    for (const node of members.toSorted((a, b) => Number(this.halfway(b)) - Number(this.halfway(a)))) {
      if (needsMending(ledger, node)) await membership.checkRestart(node.name).then(() => mend(cluster, ledger, node));
      await alignLimits(cluster, ledger, node);
      await moves.move(node, () => this.configure(node, survey));
      await this.configure(node, survey);
      await alignKubelet(cluster, ledger, node);
    }
    // Only now, when the machines have compared their keys with the stack's.
    if (!ledger.keysDigest) await ledger.recordKeys(input.keysDigest);
    // Only settings that work, since a later join or upgrade starts from these.
    await publishConfiguration(cluster.api, input.clusterConfiguration);
    for (const node of members) await addresses.removeInterface(node);
    if (joiners.length > 0) await this.joinAll(dead);
    await upgrade.catchUpAddons();
    const silent = survey.members.filter(({ healthy }) => !healthy).map(({ name }) => name);
    await recordMissedChanges(cluster.api, ledger, [...members, ...dead], [...silent, ...dead.map(({ name }) => name)]);
  }

  /** Gives those that served, died and were removed from etcd by hand. They block nothing. */
  private async prepare(joiners: WantedNode[]): Promise<WantedNode[]> {
    const { cluster, ledger } = this;
    const prepare = (node: WantedNode): Promise<WantedNode | undefined> => {
      const state = ledger.entries.get(node.name)?.state;
      const prepared = cluster.prepare(node, state ? sshSeconds.running : sshSeconds.booting).then(() => node);
      return state === "ready" ? cluster.unlessDead(prepared) : prepared;
    };
    const alive = await all(joiners.map(prepare));
    return joiners.filter((node) => !alive.includes(node));
  }

  /** A dead control plane would come back with the old settings, and nothing would tell anyone. */
  private refuseUnlessAllCanFollow({ members }: Survey): void {
    const stuck = this.input.controlPlanes
      .filter((node) => {
        const entry = this.ledger.entries.get(node.name);
        return this.outdated(node) || interfaceDiffers(entry, node) || entry?.kubelet !== kubeletDigest(node);
      })
      // The move or the upgrade itself may be what silences it.
      .filter((node) => !this.halfway(node) && !this.ledger.entries.get(node.name)?.upgrading)
      .find((node) => members.some(({ name, wanted, healthy }) => name === node.name && wanted && !healthy));
    if (!stuck) return;
    const fix = `Start it, or replace it by raising slots.${stuck.slot}.generation in the same edit.`;
    throw new Refusal(`${stuck.name} does not answer, so it cannot take the new settings. ${fix}`);
  }

  private halfway({ name }: WantedNode): boolean {
    return this.ledger.entries.get(name)?.movingFrom !== undefined;
  }

  private async removeUseless(survey: Survey): Promise<Survey> {
    const [next] = survey.actions;
    if (next?.kind !== "remove") return survey;
    await this.membership.remove(next.name, survey);
    return this.removeUseless(await this.membership.survey());
  }

  private async joinAll(dead: WantedNode[]): Promise<void> {
    const attempts = new JoinAttempts(this.cluster.clock);
    await awaitInternal(this.cluster);
    for (;;) {
      const survey = await this.removeUseless(await this.membership.survey());
      // A join that failed after its member became a voter only needs finishing.
      const unfinished = this.input.controlPlanes.filter(
        ({ name }) => this.ledger.entries.get(name)?.state === "joining",
      );
      for (const node of unfinished.filter(({ name }) => survey.members.some((member) => member.name === name))) {
        await this.membership.mirrorEvents(survey.members, true);
        await this.configure(node, survey);
      }
      const next = survey.actions.find(({ name }) => !dead.some((node) => node.name === name));
      const node = this.input.controlPlanes.find(({ name }) => next?.kind === "join" && name === next.name);
      if (!node) return;
      await this.join(node, survey).catch((error: unknown) => attempts.failed(node.name, error));
    }
  }

  private async join(node: WantedNode, survey: Survey): Promise<void> {
    const { input, cluster, ledger, membership } = this;
    await recordJoin(cluster, ledger, node);
    if (!input.eventsEtcd) return kubeadmJoin(cluster, node, { files: this.joinFiles });

    // The new API server needs its Events member before kubeadm has finished, so that is promoted alongside.
    const peer = { name: node.name, address: node.advertiseIp };
    await membership.mirrorEvents(survey.members, true);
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
    await kubeadmJoin(cluster, node, { files: this.joinFiles, eventsPod }).finally(() => {
      joining = false;
      return promoted;
    });
  }

  private settings(node: WantedNode): ControlPlaneSettings {
    return {
      // Taints are changed through the API, and are no reason to visit the machine.
      config: `${initConfiguration({ ...node, taints: [] })}---\n${this.input.clusterConfiguration}`,
      files: this.input.files,
      advertiseIp: node.advertiseIp,
      user: node.sshUser,
      readyPath: healthPath("readyz"),
      lifetimeSeconds: this.input.lifetimeMinutes * 60,
      renewalTurns: renewalTurns(node.slot, this.input.lifetimeMinutes),
      backups: this.input.backups,
    };
  }

  private digest(node: WantedNode): string {
    return digestOf({ ...this.settings(node), nodeFiles: this.input.nodeFiles });
  }

  private outdated(node: WantedNode): boolean {
    return this.ledger.entries.get(node.name)?.applied !== this.digest(node);
  }

  private async configure(node: WantedNode, { members }: Survey): Promise<void> {
    const { input, cluster, ledger } = this;
    const entry = ledger.get(node.name);
    // It may have restarted, and the next one must not until this one is in service again.
    const inService = async (): Promise<unknown> =>
      members.length > 1 && awaitInService(cluster, input.clusterUid, [node]);
    if (this.outdated(node)) {
      say(`${node.name}: applying its settings`);
      await ledger.record(node.name, transitions.configureStarted());
      await cluster.on(node, sshSeconds.running, (shell) => shell.run("configure", this.settings(node)));
      if (entry.state === "joining") await ensureRegistered(cluster, node);
      else await inService();
      if (entry.state !== "ready" && node.advertiseIp !== node.privateIp) await pointFlannel(cluster.api, node);
      await ledger.record(node.name, transitions.configured(this.digest(node)));
    } else if (this.due.includes(node.name)) {
      await renewDue(cluster, node);
      await inService();
    }
    await alignNode(cluster.api, ledger, node);
  }
}
