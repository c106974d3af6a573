// Makes every wanted control plane a working member with the wanted version and settings, one at a time. Retires none that works.
import { initConfiguration } from "../../components/kubeadm/node-configuration";
import { renewalTurns } from "../../components/kubeadm/renewal";
import type { ControlPlaneInput, WantedNode } from "../../components/kubeadm/step-inputs";
import { healthPath } from "../../components/spec/health";
import { say } from "../remote/log";
import { all, pause, Refusal } from "../remote/retry";
import { Addresses, interfaceDiffers } from "./addresses";
import { awaitInService, awaitInternal, awaitPublic } from "./balancers";
import { putDnsBudget } from "./dns";
import { pointFlannel } from "./flannel";
import { announce, JoinAttempts, kubeadmJoin } from "./join";
import { checkFixedSettings, publishConfiguration } from "./kubeadm-config";
import { alignKubelet } from "./kubelet";
import { digestOf, kubeletDigest, type Ledger, newEntry, peekAtLedger } from "./ledger";
import { alignLimits } from "./limits";
import { inspectAnswering, Link, patience } from "./link";
import { MemberMove } from "./member-move";
import { mend, needsMending } from "./mend";
import { alignNode, awaitRegistration } from "./nodes";
import { withLedger } from "./recovery";
import { renewDue, renewExpired } from "./renewal";
import { refuseUnfinishedRestore, restoreMarkers } from "./restore";
import { Roster, type Survey } from "./roster";
import { clearTokens } from "./tokens";
import { Upgrade } from "./upgrade";

export async function convergeControlPlane(input: ControlPlaneInput): Promise<void> {
  const listed = await peekAtLedger(input.hosts.public, input.admin).catch(() => undefined);
  const joined = input.controlPlanes.filter(({ name }) => listed?.includes(name) ?? true);
  // Only a machine that may still be booting is worth minutes of waiting.
  const booting = !listed || joined.length < input.controlPlanes.length;
  const link = await Link.open(input, booting ? patience.booting : patience.running, input.clusterUid);
  const [due, machines] = await Promise.all([renewExpired(link, joined), inspectAnswering(link)]);
  refuseUnfinishedRestore(machines);
  const joinFiles = { ...input.files, ...restoreMarkers(machines) };
  await withLedger(link, [], async (ledger) => {
    // A ledger that was made again has forgotten it.
    const unfinished = machines.filter(({ name, upgrading }) => upgrading && ledger.entries.has(name));
    await ledger.update(
      unfinished.map(({ name }) => name),
      { upgrading: true },
    );
    await new Convergence(input, link, ledger, due, joinFiles).run();
  });
  await awaitPublic(input, input.clusterUid);
}

class Convergence {
  private readonly roster: Roster;

  constructor(
    private readonly input: ControlPlaneInput,
    private readonly link: Link,
    private readonly ledger: Ledger,
    /** The control planes whose certificates should have been renewed by now. */
    private readonly due: string[],
    private readonly joinFiles: Record<string, string>,
  ) {
    this.roster = new Roster(link, ledger);
  }

  async run(): Promise<void> {
    const { input, link, ledger, roster } = this;
    await checkFixedSettings(link.api, input.clusterConfiguration);
    if (ledger.keysDigest && ledger.keysDigest !== input.keysDigest) {
      throw new Refusal(
        "A CA, the service-account key or the encryption key was replaced, which would lock out the nodes or make " +
          'the Secrets unreadable. No machine has been changed. See "A key was replaced" in docs/operations.md.',
      );
    }
    await putDnsBudget(link.api);
    await roster.endEarlierJoins();
    const addresses = new Addresses(link, ledger);
    const moves = new MemberMove(link, ledger, roster, addresses);
    let survey = await roster.survey();
    if (await moves.catchUp()) survey = await roster.survey();
    this.refuseUnlessAllCanFollow(survey);
    const joiners = input.controlPlanes.filter(({ name }) =>
      survey.actions.some((a) => a.kind === "join" && a.name === name),
    );
    const wait = ({ name }: WantedNode): number => (ledger.entries.has(name) ? patience.running : patience.booting);
    await all(joiners.map((node) => link.prepare(node, wait(node))));
    await clearTokens(link.api, "control-plane");

    // Booting takes minutes, in which a member may have died or come back.
    if (joiners.length > 0) survey = await roster.survey();
    survey = await this.removeUseless(survey);
    await roster.mirrorEvents(survey.members, true);
    // With the settings that run, so that it is the only change under way.
    const upgrade = new Upgrade(input, link, ledger, roster);
    await upgrade.run(survey);
    const members = input.controlPlanes.filter((node) => survey.members.some(({ name }) => name === node.name));
    // On all of them first: as soon as one has moved, the others dial it from their own second address.
    for (const node of members) await addresses.addInterface(node);
    for (const node of members.toSorted((a, b) => Number(this.halfway(b)) - Number(this.halfway(a)))) {
      if (needsMending(ledger, node)) await roster.spare(node.name).then(() => mend(link, ledger, node));
      await alignLimits(link, ledger, node);
      await moves.move(node, () => this.configure(node, survey));
      await this.configure(node, survey);
      await alignKubelet(link, ledger, node);
    }
    // Only now, when the machines have compared their keys with the stack's.
    if (!ledger.keysDigest) await ledger.recordKeys(input.keysDigest);
    // Only settings that work, since a later join or upgrade starts from these.
    await publishConfiguration(link.api, input.clusterConfiguration);
    for (const node of members) await addresses.removeInterface(node);
    if (joiners.length > 0) await this.joinAll();
    await upgrade.catchUpAddons();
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
    await this.roster.remove(next.name, survey);
    return this.removeUseless(await this.roster.survey());
  }

  private async joinAll(): Promise<void> {
    const attempts = new JoinAttempts();
    await awaitInternal(this.link);
    for (;;) {
      const survey = await this.removeUseless(await this.roster.survey());
      // A join that failed after its member became a voter only needs finishing.
      const unfinished = this.input.controlPlanes.filter(
        ({ name }) => this.ledger.entries.get(name)?.state === "joining",
      );
      for (const node of unfinished.filter(({ name }) => survey.members.some((member) => member.name === name))) {
        await this.roster.mirrorEvents(survey.members, true);
        await this.configure(node, survey);
      }
      const [next] = survey.actions;
      const node = this.input.controlPlanes.find(({ name }) => next?.kind === "join" && name === next.name);
      if (!node) return;
      await this.join(node, survey).catch((error: unknown) => attempts.failed(node.name, error));
    }
  }

  private async join(node: WantedNode, survey: Survey): Promise<void> {
    const { input, link, ledger, roster } = this;
    await announce(link, ledger, node);
    if (!input.eventsEtcd) return kubeadmJoin(link, node, { files: this.joinFiles });

    // The new API server needs its Events member before kubeadm has finished, so that is promoted alongside.
    const peer = { name: node.name, address: node.advertiseIp };
    await roster.mirrorEvents(survey.members, true);
    await ledger.update(node.name, { eventsEtcd: true });
    const eventsPod = await roster.events.admit(peer);
    let joining = true;
    const promote = async (): Promise<void> => {
      for (; joining; await pause(1)) {
        const members = await roster.etcd.members();
        if (members.some(({ name, learner }) => name === node.name && !learner)) return roster.events.promote(peer);
      }
    };
    // If this fails, so does the join, with the better message.
    const promoted = promote().catch(() => undefined);
    await kubeadmJoin(link, node, { files: this.joinFiles, eventsPod }).finally(() => {
      joining = false;
      return promoted;
    });
  }

  private settings(node: WantedNode): object {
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
    return digestOf(this.settings(node));
  }

  private outdated(node: WantedNode): boolean {
    return this.ledger.entries.get(node.name)?.applied !== this.digest(node);
  }

  private async configure(node: WantedNode, { members }: Survey): Promise<void> {
    const { input, link, ledger } = this;
    const entry = ledger.entries.get(node.name) ?? { ...newEntry(node, "joined"), eventsEtcd: input.eventsEtcd };
    // It may have restarted, and the next one must not until this one is in service again.
    const inService = async (): Promise<unknown> =>
      members.length > 1 && awaitInService(link, input.clusterUid, [node]);
    if (this.outdated(node)) {
      say(`${node.name}: applying its settings`);
      await ledger.put(node.name, { ...entry, applied: undefined });
      await link.on(node, patience.running, (shell) => shell.run("configure", this.settings(node)));
      if (entry.state === "joining") await awaitRegistration(link.api, node.name);
      else await inService();
      if (entry.state !== "ready" && node.advertiseIp !== node.privateIp) await pointFlannel(link.api, node);
      await ledger.update(node.name, {
        applied: this.digest(node),
        state: entry.state === "ready" ? "ready" : "joined",
      });
    } else if (this.due.includes(node.name)) {
      await renewDue(link, node);
      await inService();
    }
    await alignNode(link.api, ledger, node);
  }
}
