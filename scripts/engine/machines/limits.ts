import type { WantedNode } from "../../../components/model/step-inputs";
import { say } from "../../remote/log";
import { type ClusterConnection, sshSeconds } from "../connection";
import type { Ledger } from "../ledger";
import { digestOf } from "../ledger-entry";
import { transitions } from "../transitions";

/** For a node that joined with other limits. Its pods keep running. */
export async function alignLimits(cluster: ClusterConnection, ledger: Ledger, node: WantedNode): Promise<void> {
  const entry = ledger.entries.get(node.name);
  if (!entry || entry.limits === digestOf(node.limits)) return;
  say(`${node.name}: setting its limits`);
  const done = await cluster.unlessDead(
    cluster.on(node, sshSeconds.running, (shell) => shell.run("limits", cluster.identity(node))),
  );
  if (done !== undefined) await ledger.record(node.name, transitions.limitsSet(node));
}
