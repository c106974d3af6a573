import { discoveryKubeconfig } from "../../components/kubeadm/kubeconfig";
import { discoveryFile, joinConfiguration } from "../../components/kubeadm/node-configuration";
import type { WantedNode } from "../../components/kubeadm/step-inputs";
import { say } from "../remote/log";
import { pause, reason, Refusal } from "../remote/retry";
import { Unreachable } from "../remote/shell";
import { digestOf, type Ledger, newEntry } from "./ledger";
import { type Link, patience } from "./link";
import { nodePath } from "./nodes";
import { withToken } from "./tokens";

const attempts = 3;

/** Lists the machine, so that it cannot be deleted unnoticed, and removes what is left of an earlier Node. */
export async function announce(link: Link, ledger: Ledger, node: WantedNode): Promise<void> {
  await ledger.put(node.name, { ...newEntry(node, "joining"), limits: digestOf(node.limits) });
  await link.api.delete(nodePath(node.name));
}

/** Wipes the machine and runs `kubeadm join`. */
export async function kubeadmJoin(
  link: Link,
  node: WantedNode,
  { files, eventsPod }: { files?: Record<string, string>; eventsPod?: object } = {},
): Promise<void> {
  say(`${node.name}: joining`);
  const discovery = discoveryKubeconfig(link.access.hosts.internal, link.access.admin.ca);
  await link.on(node, patience.running, (shell) =>
    withToken(link.api, node.role, (token) =>
      shell.run("join", {
        ...link.identity(node),
        software: link.software(node),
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

  async failed(name: string, error: unknown): Promise<void> {
    const count = (this.failures.get(name) ?? 0) + 1;
    if (count >= attempts || error instanceof Unreachable || error instanceof Refusal) throw error;
    this.failures.set(name, count);
    say(`${reason(error)}\n${name}: attempt ${count} of ${attempts} failed`);
    await pause(5 * count);
  }
}
