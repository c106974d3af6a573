import type { WantedNode } from "../../components/kubeadm/step-inputs";
import { say } from "../remote/log";
import { alignKubelet } from "./kubelet";
import type { Ledger } from "./ledger";
import { type Link, patience } from "./link";

/** Once for each value of `converge`. */
export function needsMending(ledger: Ledger, node: WantedNode): boolean {
  const entry = ledger.entries.get(node.name);
  return entry !== undefined && (entry.converged ?? 0) !== node.converge;
}

/** Undoes changes made by hand. A control plane is then due for `configure`. */
export async function mend(link: Link, ledger: Ledger, node: WantedNode): Promise<void> {
  say(`${node.name}: converging`);
  await link.on(node, patience.running, (shell) => shell.run("mend", { software: link.software(node) }));
  const kubelet = node.kubelet && { kubelet: "" };
  await ledger.update(node.name, {
    converged: node.converge || undefined,
    applied: undefined,
    limits: undefined,
    ...kubelet,
  });
  await alignKubelet(link, ledger, node);
}
