// Waits until newly joined Nodes are Ready and have a pod network.
import type { WantedNode } from "../../components/kubeadm/step-inputs";
import { say } from "../remote/log";
import { reason, waitFor } from "../remote/retry";
import { spreadDns } from "./dns";
import type { Ledger } from "./ledger";
import type { Link } from "./link";
import { listNodes, whyUnusable } from "./nodes";

const readySeconds = 300;

/** Waits only for those that have never been Ready, so that a node which has died since blocks nothing. */
export async function settle(link: Link, ledger: Ledger, nodes: WantedNode[]): Promise<void> {
  const fresh = nodes.map(({ name }) => name).filter((name) => ledger.entries.get(name)?.state === "joined");
  if (fresh.length === 0) return;
  await awaitReady(link, fresh);
  await spreadDns(link.api);
  await ledger.update(fresh, { state: "ready" });
}

async function awaitReady(link: Link, wanted: string[]): Promise<void> {
  say(`waiting for ${wanted.length > 1 ? `${wanted.length} new Nodes` : wanted.join()} to be Ready`);
  const look = async (): Promise<void> => {
    const nodes = await listNodes(link.api);
    const waiting = wanted.flatMap((name) => {
      const why = whyUnusable(nodes.get(name));
      return why ? `${name}: ${why}` : [];
    });
    if (waiting.length > 0) throw new Error(waiting.join("\n  "));
  };
  await waitFor((why) => `cannot take pods yet: ${why.split("\n")[0]}`, readySeconds, look).catch((error: unknown) => {
    const advice =
      "Look at the pods in kube-flannel. Mend or revert an edit of flannel, or replace the machine by raising slots.SLOT.generation.";
    throw new Error(`A new Node cannot take pods after ${readySeconds} s. ${advice}\n  ${reason(error)}`);
  });
}
