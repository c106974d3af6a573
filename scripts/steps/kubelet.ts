import type { WantedNode } from "../../components/kubeadm/step-inputs";
import { say } from "../remote/log";
import { kubeletDigest, type Ledger } from "./ledger";
import { type Link, patience } from "./link";

/** Gives a kubelet its own settings, if they have changed. The machine goes back if they do not work, and this fails. */
export async function alignKubelet(link: Link, ledger: Ledger, node: WantedNode): Promise<void> {
  const entry = ledger.entries.get(node.name);
  if (!entry || entry.kubelet === kubeletDigest(node)) return;
  say(`${node.name}: applying its kubelet's settings`);
  await link.on(node, patience.running, async (shell) => {
    await ledger.update(node.name, { kubelet: "" });
    await shell.run("kubelet-settings", link.identity(node));
  });
  await ledger.update(node.name, { kubelet: kubeletDigest(node) });
}
