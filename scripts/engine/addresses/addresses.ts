// Changes a node's interfaces and its advertised address. The ledger says beforehand what may be half done.
import type { WantedNode } from "../../../components/model/step-inputs";
import { type Kubernetes, systemPath } from "../../remote/kubernetes";
import { say } from "../../remote/log";
import { waitFor } from "../../remote/retry";
import { pointFlannel } from "../cluster/flannel";
import { type KubeNode, nodePath } from "../cluster/node-status";
import { deletePods } from "../cluster/pods";
import { type ClusterConnection, sshSeconds } from "../connection";
import type { Ledger } from "../ledger";
import { addressToLeave } from "../machines/differences";
import { transitions } from "../transitions";

/** For the pods that read the Node's address only when they start. flannel is last, so its address shows this done. */
export async function followAddress(api: Kubernetes, node: WantedNode): Promise<void> {
  await deletePods(api, `${systemPath}/pods`, "k8s-app=kube-proxy", node);
  await pointFlannel(api, node);
}

export class Addresses {
  constructor(
    private readonly cluster: ClusterConnection,
    private readonly ledger: Ledger,
  ) {}

  /** `judge` runs just before the machine's programs restart, and `mend` once they have the new address. */
  async move(
    node: WantedNode,
    { judge, mend }: Partial<Record<"judge" | "mend", () => Promise<unknown>>> = {},
  ): Promise<void> {
    const { cluster, ledger } = this;
    const [from, to] = [addressToLeave(ledger.get(node.name), node), node.advertiseIp];
    if (!from) return;
    await cluster.on(node, sshSeconds.running, async (shell) => {
      await ledger.record(node.name, transitions.moveStarted(from, to));
      await judge?.();
      say(`${node.name}: moving to ${to}`);
      await shell.run("move", { ...cluster.identity(node), from, to });
    });
    await mend?.();
    await this.awaitKubelet(node);
    await followAddress(cluster.api, node);
    await ledger.record(node.name, transitions.moved());
    say(`${node.name}: has moved`);
  }

  async setInterface(node: WantedNode): Promise<void> {
    const { cluster, ledger } = this;
    say(`${node.name}: ${node.secondary ? "setting up its" : "giving up any"} second interface`);
    // Once it has answered, so that a revert does not need a machine that was never touched.
    await cluster.on(node, sshSeconds.running, async (shell) => {
      await ledger.record(node.name, transitions.interfaceChangeStarted());
      await shell.run("interface", cluster.identity(node));
    });
    await ledger.record(node.name, transitions.interfaceChanged(node));
  }

  private async awaitKubelet({ name, advertiseIp }: WantedNode): Promise<void> {
    const { api } = this.cluster;
    await waitFor(this.cluster.clock, `${name}: waiting for its Node to report ${advertiseIp}`, 180, async () => {
      const node = await api.get<KubeNode>(nodePath(name));
      if (node?.status.addresses?.some(({ address }) => address === advertiseIp)) return;
      throw new Error(
        `${name}: its Node does not report ${advertiseIp}. Read the kubelet's journal, or revert the edit.`,
      );
    });
    // Through the API server, so it shows that the new address can be reached.
    await api.get(`${nodePath(name)}/proxy/healthz`);
  }
}
