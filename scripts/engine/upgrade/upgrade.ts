// Upgrades the control planes in place, one at a time. Those that are leaving too, since no kubelet may be newer than
// an API server.
import { minor } from "semver";
import { healthPath } from "../../../components/model/health";
import { installation, kubeadmOnly } from "../../../components/model/kubeadm/cloud-init";
import { upgradeConfiguration } from "../../../components/model/kubeadm/node-configuration";
import type { UpgradeOrder } from "../../../components/model/node-scripts";
import type { ControlPlaneInput } from "../../../components/model/step-inputs";
import { reason, Refusal } from "../../remote/errors";
import type { Shell } from "../../remote/io";
import type { Kubernetes } from "../../remote/kubernetes";
import { say } from "../../remote/log";
import { waitFor } from "../../remote/retry";
import { awaitBack } from "../cluster/balancers";
import { canRunDns, isDnsPod, replaceDeadDns } from "../cluster/dns";
import { drain } from "../cluster/drain";
import { type KubeNode, nodePath, readiness } from "../cluster/node-status";
import { cordon, uncordon, versionOf } from "../cluster/nodes";
import { hasController, type PodSpec } from "../cluster/pods";
import type { ClusterConnection } from "../connection";
import type { Ledger } from "../ledger";
import { replaceAdvice } from "../membership/plan";
import { type Act, eachName } from "../reconcile";
import { takeSnapshot, type Visit } from "../restore/backup";
import { transitions } from "../transitions";
import { isBehind, runningIn, tagOf, type UpgradeAction, type Versions } from "./plan";

export async function proxyVersion(api: Kubernetes): Promise<string | undefined> {
  const path = "/apis/apps/v1/namespaces/kube-system/daemonsets/kube-proxy";
  return tagOf((await api.get<{ spec: { template: { spec: PodSpec } } }>(path))?.spec.template.spec);
}

export function upgradeActions(
  input: ControlPlaneInput,
  cluster: ClusterConnection,
  ledger: Ledger,
): Record<UpgradeAction | "upgrade-addons", Act<Versions>> {
  const upgrade = new Upgrade(input, cluster, ledger);
  const stage = (work: (name: string, seen: Versions) => Promise<unknown>): Act<Versions> =>
    eachName((name, seen) =>
      work(name, seen).catch((error: unknown) => {
        const begun = seen.configured === input.software.kubernetesVersion;
        const back = begun ? "" : " If the version is wrong, revert the edit.";
        const advice = replaceAdvice(name, seen.members.length);
        throw new Refusal(`${reason(error)}\nThe upgrade stops at ${name}. ${advice}${back}`);
      }),
    );
  return {
    snapshot: (names) => upgrade.snapshot(names),
    "fetch-upgrade": stage((name, seen) => upgrade.fetch(name, seen)),
    drain: stage((name, seen) => upgrade.drain(name, seen)),
    upgrade: stage((name, seen) => upgrade.member(name, seen)),
    "upgrade-addons": eachName((name, seen) => upgrade.addons(name, seen)),
  };
}

class Upgrade {
  private readonly version: string;

  constructor(
    private readonly input: ControlPlaneInput,
    private readonly cluster: ClusterConnection,
    private readonly ledger: Ledger,
  ) {
    this.version = input.software.kubernetesVersion;
  }

  async snapshot(names: string[]): Promise<void> {
    const machines = names.map((name) => this.visit(name));
    say(`The snapshot before the upgrade is ${await takeSnapshot(machines, "before-upgrade", this.input.backups)}`);
  }

  /** An action of its own, since it can take minutes, and the quorum must be judged just before etcd restarts. */
  async fetch(name: string, seen: Versions): Promise<void> {
    await this.visit(name)(async (shell) => {
      await this.ledger.record(name, transitions.upgradeStarted());
      say(`${name}: upgrading to ${this.version}`);
      return this.run(shell, "fetch", seen);
    });
  }

  /** A kubelet of another minor version must not find pods of the old one, if they have anywhere else to go. */
  async drain(name: string, { nodes }: Versions): Promise<void> {
    const { cluster, ledger } = this;
    const node = nodes.get(name);
    if (!node || nodes.size === 1 || minor(versionOf(node) ?? this.version) === minor(this.version)) return;
    await cordon(cluster.api, node);
    await replaceDeadDns(cluster.api, nodes);
    const dnsCanMove = [...nodes.values()].some((other) => other !== node && canRunDns(other));
    await drain(cluster.api, name, {
      seconds: ledger.get(name).drainTimeoutSeconds,
      advice: "Relax the budget or delete the pods, with kubectl.",
      spare: (pod) => !hasController(pod) || (isDnsPod(pod) && !dnsCanMove),
    });
  }

  async member(name: string, seen: Versions): Promise<void> {
    const { input, cluster, ledger, version } = this;
    say(`${name}: restarting on the new version`);
    await this.visit(name)((shell) => this.run(shell, "upgrade", seen));
    const upgraded = await waitFor(cluster.clock, `${name}: waiting to be Ready on ${version}`, 300, async () => {
      const node = await cluster.api.get<KubeNode>(nodePath(name));
      if (node && versionOf(node) === version && readiness(node).status === "True") return node;
      throw new Error(`${name}: its Node is not Ready on ${version}. Read the kubelet's journal.`);
    });
    await uncordon(cluster.api, upgraded, ledger.get(name));
    await awaitBack(cluster, input.clusterUid, { name }, seen.members);
    await ledger.record(name, transitions.upgraded());
    say(`${name}: runs ${version}`);
  }

  async addons(name: string, seen: Versions): Promise<void> {
    say(`${name}: upgrading kube-proxy and CoreDNS`);
    await this.visit(name)((shell) => this.run(shell, "addons", seen));
  }

  private visit(name: string): Visit {
    return (work) => this.cluster.onMember(name, this.ledger.entries.get(name), work);
  }

  private run(shell: Shell, command: UpgradeOrder["command"], seen: Versions): Promise<string> {
    return shell.run("upgrade", {
      command,
      // `kubeadm upgrade apply` has run to its end only if a member is done.
      first: runningIn(seen).members.every((member) => isBehind(this.version, seen.configured, member)),
      version: this.version,
      kubeadm: kubeadmOnly(this.input.software),
      software: installation(this.input.software, "control-plane"),
      upgradeConfig: upgradeConfiguration(this.version),
      advertiseIp: this.ledger.entries.get(shell.name)?.address,
      readyPath: healthPath("readyz"),
    });
  }
}
