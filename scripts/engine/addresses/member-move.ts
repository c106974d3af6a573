// Moves control planes to their other address, as the same etcd members.
import type { WantedNode } from "../../../components/model/step-inputs";
import type { Etcd } from "../../remote/etcd";
import { systemPath } from "../../remote/kubernetes";
import { waitFor } from "../../remote/retry";
import { awaitNewTargets } from "../cluster/balancers";
import type { Pod } from "../cluster/pods";
import type { ClusterConnection } from "../connection";
import type { Ledger } from "../ledger";
import type { Membership } from "../membership/membership";
import type { Addresses } from "./addresses";

export class MemberMove {
  constructor(
    private readonly cluster: ClusterConnection,
    private readonly ledger: Ledger,
    private readonly membership: Membership,
    private readonly addresses: Addresses,
  ) {}

  /** Has etcd dial a member where an interrupted move left it, wanted or not. */
  async catchUp(name: string): Promise<void> {
    for (const etcd of await this.etcdsOf(name)) {
      const member = (await etcd.observe()).find((candidate) => candidate.name === name);
      if (member?.healthy) await etcd.follow(name, member.listens);
    }
  }

  /** `configure` applies the node's other settings, and waits until its API server is in service. */
  async move(node: WantedNode, configure: () => Promise<unknown>): Promise<void> {
    // One that is halfway was reached at both addresses when it set out.
    if (!this.ledger.get(node.name).movingFrom) await awaitNewTargets(this.cluster, node);
    // Once more, since that wait and the ledger's write can take long enough for a member to die.
    const judge = (): Promise<void> => this.membership.checkRestart(node.name);
    const etcds = await this.etcdsOf(node.name);
    const mend = async (): Promise<void> => {
      for (const etcd of etcds) await etcd.follow(node.name, node.advertiseIp);
      await configure();
      await this.awaitMirrorPods(node);
    };
    await this.addresses.move(node, { judge, mend });
  }

  /** An Events etcd that is being switched off may be gone already. If it is not, API servers still need it. */
  private async etcdsOf(name: string): Promise<Etcd[]> {
    const { etcd, events } = this.membership;
    if (!this.ledger.entries.get(name)?.eventsEtcd) return [etcd];
    const runs =
      this.cluster.access.eventsEtcd || (await events.etcd.observeOnce()).some((m) => m.name === name && m.healthy);
    return runs ? [etcd, events.etcd] : [etcd];
  }

  /** kubeadm's join and upgrade read a node's address from these pods' annotations. */
  private async awaitMirrorPods({ name, advertiseIp }: WantedNode): Promise<void> {
    await waitFor(this.cluster.clock, `${name}: waiting for its pods to show ${advertiseIp}`, 180, async () => {
      for (const program of ["etcd", "kube-apiserver"]) {
        const pod = await this.cluster.api.get<Pod>(`${systemPath}/pods/${program}-${name}`);
        const named = Object.values(pod?.metadata.annotations ?? {}).some((text) => text.includes(`${advertiseIp}:`));
        if (!named)
          throw new Error(`The pod ${program}-${name} does not show ${advertiseIp}. Read the kubelet's journal.`);
      }
    });
  }
}
