import { discoveryKubeconfig } from "../../../components/model/kubeadm/kubeconfig";
import { discoveryFile, joinConfiguration } from "../../../components/model/kubeadm/node-configuration";
import type { WantedNode } from "../../../components/model/step-inputs";
import type { Clock } from "../../remote/clock";
import { reason, Refusal, Unreachable, WrongHostKey } from "../../remote/errors";
import { say } from "../../remote/log";
import { nodePath, taintId } from "../cluster/node-status";
import { withToken } from "../cluster/tokens";
import { type ClusterConnection, sshSeconds } from "../connection";
import type { Ledger } from "../ledger";
import { digestOf, newEntry } from "../ledger-entry";

const attempts = 3;

/** One that served, died and was taken out of the cluster by hand blocks nothing. */
export async function prepareToJoin(cluster: ClusterConnection, ledger: Ledger, node: WantedNode): Promise<boolean> {
  const state = ledger.entries.get(node.name)?.state;
  const prepared = cluster.prepare(node, state ? sshSeconds.running : sshSeconds.booting);
  return state === "ready" ? cluster.unlessDead(node.name, prepared) : prepared.then(() => true);
}

/** Lists the machine, so that it cannot be deleted unnoticed, and removes what is left of an earlier Node. */
export async function recordJoin(cluster: ClusterConnection, ledger: Ledger, node: WantedNode): Promise<void> {
  const set = { limits: digestOf(node.limits), taints: node.taints.map(taintId) };
  await ledger.add(node.name, { ...newEntry(node, "joining"), ...set });
  await cluster.api.delete(nodePath(node.name));
}

/** Wipes the machine and runs `kubeadm join`. */
export async function kubeadmJoin(
  cluster: ClusterConnection,
  node: WantedNode,
  { files, eventsPod }: { files?: Record<string, string>; eventsPod?: object } = {},
): Promise<void> {
  say(`${node.name}: joining`);
  const discovery = discoveryKubeconfig(cluster.access.hosts.internal, cluster.access.admin.ca);
  await cluster.on(node, sshSeconds.running, (shell) =>
    withToken(cluster.api, node.role, (token) =>
      shell.run("join", {
        ...cluster.identity(node),
        software: cluster.software(node),
        config: joinConfiguration(node, token),
        files: { ...files, [discoveryFile]: discovery },
        eventsPod,
      }),
    ),
  );
}

/** Counts failed joins. Pauses after one, and throws when it is the last or the machine is gone. */
export class JoinAttempts {
  private readonly failures = new Map<string, number>();

  constructor(private readonly clock: Clock) {}

  async failed(name: string, error: unknown): Promise<void> {
    const count = (this.failures.get(name) ?? 0) + 1;
    if (count >= attempts || [Unreachable, WrongHostKey, Refusal].some((kind) => error instanceof kind)) throw error;
    this.failures.set(name, count);
    say(`${reason(error)}\n${name}: attempt ${count} of ${attempts} failed`);
    await this.clock.pause(5 * count);
  }
}
