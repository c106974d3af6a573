// Upgrades the control planes in place, one at a time. Those that are leaving too, since no kubelet may be newer than
// an API server.
import { coerce, lt, minor } from "semver";
import { installArguments, kubeadmArguments } from "../../components/kubeadm/cloud-init";
import { upgradeConfiguration } from "../../components/kubeadm/node-configuration";
import type { ControlPlaneInput } from "../../components/kubeadm/step-inputs";
import { healthPath } from "../../components/spec/health";
import { type Metadata, systemPath } from "../remote/kubernetes";
import { say } from "../remote/log";
import { reason, Refusal, waitFor } from "../remote/retry";
import { takeSnapshot, type Visit } from "./backup";
import { awaitInService } from "./balancers";
import { canRunDns, isDnsPod, replaceDeadDns } from "./dns";
import { drain } from "./drain";
import { configuredVersion } from "./kubeadm-config";
import type { Ledger } from "./ledger";
import type { Link } from "./link";
import { cordon, type KubeNode, listNodes, nodePath, readiness, versionOf } from "./nodes";
import { hasController } from "./pods";
import type { Roster, Survey } from "./roster";
import { planUpgrade, replaceAdvice, type Running } from "./upgrade-plan";

interface PodSpec {
  nodeName?: string;
  containers: { image: string }[];
}

const tagOf = (spec?: PodSpec): string | undefined => coerce(spec?.containers[0]?.image.split(":").at(-1))?.version;

export class Upgrade {
  private readonly version: string;

  constructor(
    private readonly input: ControlPlaneInput,
    private readonly link: Link,
    private readonly ledger: Ledger,
    private readonly roster: Roster,
  ) {
    this.version = input.software.kubernetesVersion;
  }

  /** Judges anew before each member. */
  async run(survey: Survey): Promise<void> {
    for (let first = true; ; first = false) {
      const running = await this.observe(first ? survey : await this.roster.survey());
      const plan = planUpgrade(this.version, running);
      if ("refusal" in plan) throw new Refusal(plan.refusal);
      const [next] = plan.order;
      if (!next) return;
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
    const proxy = await this.link.api.get<{ spec: { template: { spec: PodSpec } } }>(
      "/apis/apps/v1/namespaces/kube-system/daemonsets/kube-proxy",
    );
    const [node] = this.input.controlPlanes;
    if (!node || !lt(tagOf(proxy?.spec.template.spec) ?? this.version, this.version)) return;
    say(`${node.name}: upgrading kube-proxy and CoreDNS`);
    await this.visit(node.name)((shell) => shell.run("upgrade", this.settings(node.name, "addons")));
  }

  private async observe({ members }: Survey): Promise<Running> {
    const { link, ledger } = this;
    const [nodes, servers, configured] = await Promise.all([
      listNodes(link.api),
      link.api.list<{ metadata: Metadata; spec: PodSpec }>(`${systemPath}/pods`, {
        labelSelector: "component=kube-apiserver",
      }),
      configuredVersion(link.api),
    ]);
    return {
      configured,
      members: members.flatMap(({ name, healthy }) => {
        const [entry, node] = [ledger.entries.get(name), nodes.get(name)];
        if (!entry) return [];
        return {
          name,
          kubelet: versionOf(node),
          apiServer: tagOf(servers.find(({ spec }) => spec.nodeName === name)?.spec),
          healthy: healthy && readiness(node).status === "True",
          upgrading: entry.upgrading ?? false,
          halfway: entry.state === "joining" || entry.movingFrom !== undefined,
        };
      }),
      silentStrangers: members
        .filter(({ name, healthy, learner }) => !healthy && !learner && !ledger.entries.has(name))
        .map(({ name }) => name),
      kubelets: new Map([...nodes].map(([name, node]) => [name, versionOf(node) ?? this.version])),
    };
  }

  private visit(name: string): Visit {
    return (work) => this.link.onMember(name, this.ledger.entries.get(name), work);
  }

  private settings(name: string, command: "fetch" | "apply" | "node" | "addons"): object {
    return {
      command,
      version: this.version,
      kubeadm: kubeadmArguments(this.input.software),
      upgradeConfig: upgradeConfiguration(this.version),
      advertiseIp: this.ledger.entries.get(name)?.address,
      readyPath: healthPath("readyz"),
    };
  }

  private async upgrade(name: string, command: "apply" | "node", size: number): Promise<void> {
    const { input, link, ledger, version } = this;
    await this.visit(name)(async (shell) => {
      await ledger.update(name, { upgrading: true, applied: undefined });
      say(`${name}: upgrading to ${version}`);
      // Apart, since it can take minutes, and the quorum must be judged just before etcd restarts.
      await shell.run("upgrade", this.settings(name, "fetch"));
      await this.roster.spare(name);
      return shell.run("upgrade", this.settings(name, command));
    });
    await this.makeWay(name);
    await this.roster.spare(name);
    say(`${name}: upgrading its kubelet`);
    const software = installArguments(input.software, "control-plane");
    await this.visit(name)((shell) => shell.run("mend", { software }));
    await waitFor(`${name}: waiting to be Ready on ${version}`, 300, async () => {
      const node = await link.api.get<KubeNode>(nodePath(name));
      if (versionOf(node) === version && readiness(node).status === "True") return;
      throw new Error(`${name}: its Node is not Ready on ${version}. Read the kubelet's journal.`);
    });
    if (ledger.entries.get(name)?.cordoned) await link.api.patch(nodePath(name), { spec: { unschedulable: null } });
    // The next one must not restart until this one is in service again.
    if (size > 1) await awaitInService(link, input.clusterUid, [{ name }]);
    await ledger.update(name, { upgrading: undefined, cordoned: undefined });
    say(`${name}: runs ${version}`);
  }

  /** A kubelet of another minor version must not find pods of the old one, if they have anywhere else to go. */
  private async makeWay(name: string): Promise<void> {
    const { link, ledger } = this;
    const nodes = await listNodes(link.api);
    const [node, entry] = [nodes.get(name), ledger.entries.get(name)];
    if (!node || !entry || nodes.size === 1 || minor(versionOf(node) ?? this.version) === minor(this.version)) return;
    await cordon(link.api, ledger, node);
    await replaceDeadDns(link.api, nodes);
    const dnsCanMove = [...nodes.values()].some((other) => other !== node && canRunDns(other));
    await drain(link.api, name, {
      seconds: entry.drainTimeoutSeconds,
      advice: "Relax the budget or delete the pods, with kubectl.",
      spare: (pod) => !hasController(pod) || (isDnsPod(pod) && !dnsCanMove),
    });
  }
}
