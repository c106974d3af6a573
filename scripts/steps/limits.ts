import type { WantedNode } from "../../components/kubeadm/step-inputs";
import { say } from "../remote/log";
import { digestOf, type Ledger } from "./ledger";
import { type Link, patience, unlessDead } from "./link";

/** For a node that joined with other limits. Its pods keep running. */
export async function alignLimits(link: Link, ledger: Ledger, node: WantedNode): Promise<void> {
  const entry = ledger.entries.get(node.name);
  const limits = digestOf(node.limits);
  if (!entry || entry.limits === limits) return;
  say(`${node.name}: setting its limits`);
  const done = await unlessDead(link.on(node, patience.running, (shell) => shell.run("limits", link.identity(node))));
  if (done === undefined)
    say(`${node.name} keeps its old limits. Once it runs, see "Converge again" in docs/operations.md.`);
  else await ledger.update(node.name, { limits });
}
