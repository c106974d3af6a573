import type { WantedNode } from "../../../components/model/step-inputs";
import { say } from "../../remote/log";
import { type ClusterConnection, sshSeconds } from "../connection";
import type { Ledger } from "../ledger";
import { kubeletDigest } from "../ledger-entry";
import { transitions } from "../transitions";

/** Gives a kubelet its own settings, if they have changed. The machine goes back if they do not work, and this fails. */
export async function alignKubelet(cluster: ClusterConnection, ledger: Ledger, node: WantedNode): Promise<void> {
  const entry = ledger.entries.get(node.name);
  if (!entry || entry.kubelet === kubeletDigest(node)) return;
  say(`${node.name}: applying its kubelet's settings`);
  await cluster.on(node, sshSeconds.running, async (shell) => {
    await ledger.record(node.name, transitions.kubeletChangeStarted());
    await shell.run("kubelet-settings", cluster.identity(node));
  });
  await ledger.record(node.name, transitions.kubeletChanged(node));
}
