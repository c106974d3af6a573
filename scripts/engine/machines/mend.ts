import type { WantedNode } from "../../../components/model/step-inputs";
import { say } from "../../remote/log";
import { type ClusterConnection, sshSeconds } from "../connection";
import type { Ledger } from "../ledger";
import { transitions } from "../transitions";
import { alignKubelet } from "./kubelet";

/** Once for each value of `converge`. */
export function needsMending(ledger: Ledger, node: WantedNode): boolean {
  const entry = ledger.entries.get(node.name);
  return entry !== undefined && (entry.converged ?? 0) !== node.converge;
}

/** Undoes changes made by hand. A control plane is then due for `configure`. */
export async function mend(cluster: ClusterConnection, ledger: Ledger, node: WantedNode): Promise<void> {
  say(`${node.name}: converging`);
  await cluster.on(node, sshSeconds.running, (shell) => shell.run("mend", { software: cluster.software(node) }));
  await ledger.record(node.name, transitions.reinstalled(node));
  await alignKubelet(cluster, ledger, node);
}
