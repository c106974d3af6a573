// Upgrades the control planes in place, one at a time. Those that are leaving too, since no kubelet may be newer than
// an API server.
import { coerce, lt, minor } from "semver";
import { healthPath } from "../../../components/model/health";
import { installation, kubeadmOnly } from "../../../components/model/kubeadm/cloud-init";
import { upgradeConfiguration } from "../../../components/model/kubeadm/node-configuration";
import type { UpgradeOrder } from "../../../components/model/node-scripts";
import type { ControlPlaneInput } from "../../../components/model/step-inputs";
import { reason, Refusal } from "../../remote/errors";
import { type Metadata, systemPath } from "../../remote/kubernetes";
import { say } from "../../remote/log";
import { waitFor } from "../../remote/retry";
import { awaitInService } from "../cluster/balancers";
import { canRunDns, isDnsPod, replaceDeadDns } from "../cluster/dns";
import { drain } from "../cluster/drain";
import { configuredVersion } from "../cluster/kubeadm-config";
import { cordon, type KubeNode, listNodes, nodePath, readiness, versionOf } from "../cluster/nodes";
import { hasController } from "../cluster/pods";
import type { ClusterConnection } from "../connection";
import type { Ledger } from "../ledger";
import { restoreMembersNodes } from "../machines/deleted-node";
import type { Membership, Survey } from "../membership/membership";
import { takeSnapshot, type Visit } from "../restore/backup";
import { transitions } from "../transitions";
import { planUpgrade, replaceAdvice, type Running } from "./plan";

interface PodSpec {
  nodeName?: string;
  containers: { image: string }[];
}

const tagOf = (spec?: PodSpec): string | undefined => coerce(spec?.containers[0]?.image.split(":").at(-1))?.version;

export class Upgrade {
  private readonly version: string;

  constructor(
    private readonly input: ControlPlaneInput,
    private readonly cluster: ClusterConnection,
    private readonly ledger: Ledger,
    private readonly membership: Membership,
  ) {
    this.version = input.software.kubernetesVersion;
  }

  /** Judges anew before each member, and gives the survey that found nothing more to do. */
  async run(survey: Survey): Promise<Survey> {
    for (let first = true; ; first = false) {
      const now = first ? survey : await this.membership.survey();
      // Only its Node shows a member's version.
      if (!first) await restoreMembersNodes(this.cluster, this.ledger, now.members);
      const running = await this.observe(now);
      const plan = planUpgrade(this.version, running);
      if ("refusal" in plan) throw new Refusal(plan.refusal);
      const [next] = plan.order;
      if (!next) return now;
      if (first && !plan.begun) {
        const machines = running.members.map(({ name }) => this.visit(name));
        say(`The snapshot before the upgrade is ${await takeSnapshot(machines, "before-upgrade", this.input.backups)}`);
      }
      // `kubeadm upgrade apply` has run to its end only if a member is done.
      const applied = running.members.length > plan.order.length;
      await this.upgrade(next, applied ? "node" : "apply", running.members.length).catch((error: unknown) => {
        const back = first && !plan.begun ? " If the version is wrong, revert the edit." : "";
        throw new Refusal(
          `${reason(error)}\nThe upgrade stops at ${next}. ${replaceAdvice(next, running.members.length)}${back}`,
        );
      });
    }
  }

  /** kubeadm upgrades them with the last control plane. If that died, or after a restore, it has not. */
  async catchUpAddons(): Promise<void> {
    const proxy = await this.cluster.api.get<{ spec: { template: { spec: PodSpec } } }>(
      "/apis/apps/v1/namespaces/kube-system/daemonsets/kube-proxy",
    );
    const [node] = this.input.controlPlanes;
    if (!node || !lt(tagOf(proxy?.spec.template.spec) ?? this.version, this.version)) return;
    say(`${node.name}: upgrading kube-proxy and CoreDNS`);
    await this.visit(node.name)((shell) => shell.run("upgrade", this.settings(node.name, "addons")));
  }

  private async observe({ members }: Survey): Promise<Running> {
    const { cluster, ledger } = this;
    const [nodes, servers, configured] = await Promise.all([
      listNodes(cluster.api),
      cluster.api.list<{ metadata: Metadata; spec: PodSpec }>(`${systemPath}/pods`, {
        labelSelector: "component=kube-apiserver",
      }),
      configuredVersion(cluster.api),
    ]);
    return {
      configured,
      members: members.flatMap(({ name, healthy, wanted }) => {
        const [entry, node] = [ledger.entries.get(name), nodes.get(name)];
        if (!entry) return [];
        return {
          name,
          kubelet: versionOf(node),
          apiServer: tagOf(servers.find(({ spec }) => spec.nodeName === name)?.spec),
          healthy: healthy && readiness(node).status === "True",
          upgrading: entry.upgrading ?? false,
          halfway: entry.state === "joining" || entry.movingFrom !== undefined,
          leaving: !wanted,
        };
      }),
      silentStrangers: members
        .filter(({ name, healthy, learner }) => !healthy && !learner && !ledger.entries.has(name))
        .map(({ name }) => name),
      kubelets: new Map([...nodes].map(([name, node]) => [name, versionOf(node) ?? this.version])),
    };
  }

  private visit(name: string): Visit {
    return (work) => this.cluster.onMember(name, this.ledger.entries.get(name), work);
  }

  private settings(name: string, command: UpgradeOrder["command"]): UpgradeOrder {
    return {
      command,
      version: this.version,
      kubeadm: kubeadmOnly(this.input.software),
      upgradeConfig: upgradeConfiguration(this.version),
      advertiseIp: this.ledger.entries.get(name)?.address,
      readyPath: healthPath("readyz"),
    };
  }

  private async upgrade(name: string, command: "apply" | "node", size: number): Promise<void> {
    const { input, cluster, ledger, version } = this;
    await this.visit(name)(async (shell) => {
      await ledger.record(name, transitions.upgradeStarted());
      say(`${name}: upgrading to ${version}`);
      // Apart, since it can take minutes, and the quorum must be judged just before etcd restarts.
      await shell.run("upgrade", this.settings(name, "fetch"));
      await this.membership.checkRestart(name);
      return shell.run("upgrade", this.settings(name, command));
    });
    await this.drainForNewMinor(name);
    await this.membership.checkRestart(name);
    say(`${name}: upgrading its kubelet`);
    const software = installation(input.software, "control-plane");
    await this.visit(name)((shell) => shell.run("mend", { software }));
    await waitFor(cluster.clock, `${name}: waiting to be Ready on ${version}`, 300, async () => {
      const node = await cluster.api.get<KubeNode>(nodePath(name));
      if (versionOf(node) === version && readiness(node).status === "True") return;
      throw new Error(`${name}: its Node is not Ready on ${version}. Read the kubelet's journal.`);
    });
    if (ledger.entries.get(name)?.cordoned) await cluster.api.patch(nodePath(name), { spec: { unschedulable: null } });
    // The next one must not restart until this one is in service again.
    if (size > 1) await awaitInService(cluster, input.clusterUid, [{ name }]);
    await ledger.record(name, transitions.upgraded());
    say(`${name}: runs ${version}`);
  }

  /** A kubelet of another minor version must not find pods of the old one, if they have anywhere else to go. */
  private async drainForNewMinor(name: string): Promise<void> {
    const { cluster, ledger } = this;
    const nodes = await listNodes(cluster.api);
    const [node, entry] = [nodes.get(name), ledger.entries.get(name)];
    if (!node || !entry || nodes.size === 1 || minor(versionOf(node) ?? this.version) === minor(this.version)) return;
    await cordon(cluster.api, ledger, node);
    await replaceDeadDns(cluster.api, nodes);
    const dnsCanMove = [...nodes.values()].some((other) => other !== node && canRunDns(other));
    await drain(cluster.api, name, {
      seconds: entry.drainTimeoutSeconds,
      advice: "Relax the budget or delete the pods, with kubectl.",
      spare: (pod) => !hasController(pod) || (isDnsPod(pod) && !dnsCanMove),
    });
  }
}
