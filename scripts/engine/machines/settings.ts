// Changes to a running machine of either role. The ledger learns of each when it is done.
import type { WantedNode } from "../../../components/model/step-inputs";
import { say } from "../../remote/log";
import { type ClusterConnection, sshSeconds } from "../connection";
import type { Ledger } from "../ledger";
import { transitions } from "../transitions";
import { sparingPods } from "./reservation";

/** The machine goes back to its old settings if these do not work, and this fails. */
export async function setKubelet(cluster: ClusterConnection, ledger: Ledger, node: WantedNode): Promise<void> {
  say(`${node.name}: applying its kubelet's settings`);
  await cluster.on(node, sshSeconds.running, async (shell) => {
    await ledger.record(node.name, transitions.kubeletChangeStarted());
    await shell.run("kubelet-settings", cluster.identity({ ...node, kubelet: await sparingPods(cluster, node) }));
  });
  await ledger.record(node.name, transitions.kubeletChanged(node));
}

/** Its pods keep running. */
export async function setLimits(cluster: ClusterConnection, ledger: Ledger, node: WantedNode): Promise<void> {
  say(`${node.name}: setting its limits`);
  await cluster.on(node, sshSeconds.running, (shell) => shell.run("limits", cluster.identity(node)));
  await ledger.record(node.name, transitions.limitsSet(node));
}

/** Undoes changes made by hand. All of its settings are then due again. */
export async function mend(cluster: ClusterConnection, ledger: Ledger, node: WantedNode): Promise<void> {
  say(`${node.name}: converging`);
  await cluster.on(node, sshSeconds.running, (shell) => shell.run("mend", { software: cluster.software(node) }));
  await ledger.record(node.name, transitions.reinstalled(node));
}
