import type { Interface } from "../cloud/model";
import { gatewayOf, linkName } from "./addresses";
import { Namespace } from "./namespace";
import type { Router } from "./router";

/** The network side of a machine or a load balancer. */
export class Host {
  readonly namespace: Namespace;
  private readonly plugged = new Map<string, number>();

  constructor(
    name: string,
    private readonly router: Router,
    /** A load balancer's interfaces are equals. Of a machine's, only the first is set up, as DHCP would. */
    private readonly kind: "machine" | "balancer",
  ) {
    this.namespace = new Namespace(name);
  }

  async sync(nics: Interface[]): Promise<void> {
    for (const address of this.plugged.keys()) {
      if (!nics.some((nic) => nic.address === address)) await this.unplug(address);
    }
    for (const nic of nics) if (!this.plugged.has(nic.address)) await this.plug(nic);
  }

  async delete(): Promise<void> {
    await this.sync([]);
    await this.namespace.delete();
  }

  /** A link straight to the router, which answers all ARP, so that even neighbours meet the security groups. */
  private async plug({ address, subnetCidr, mac }: Interface): Promise<void> {
    const index = Math.max(-1, ...this.plugged.values()) + 1;
    const [outer, inner, table] = [linkName(address), `ens${5 + index}`, 100 + index];
    const gateway = gatewayOf(subnetCidr);
    // A machine has to set up any further interface by itself.
    const bare = this.kind === "machine" && index > 0;
    const device = bare ? `address ${mac} mtu 1500` : "mtu 9001";
    await this.router.namespace.ip(
      `link add name ${outer} up mtu 9001 type veth peer name ${inner} ${device} netns ${this.namespace.name}`,
      `route add ${address} dev ${outer}`,
    );
    this.plugged.set(address, index);
    await this.router.namespace.set(`ipv4.conf.${outer}.proxy_arp=1`, `ipv4.neigh.${outer}.proxy_delay=0`);

    if (bare) return;

    const bySource = [
      `route add default via ${gateway} dev ${inner} table ${table}`,
      `rule add from ${address} table ${table}`,
    ];
    await this.namespace.ip(
      `link set ${inner} up`,
      `address add ${address}/${subnetCidr.split("/")[1]} dev ${inner}`,
      `route add default via ${gateway} dev ${inner} metric ${(index + 1) * 100}`,
      ...(this.kind === "balancer" ? bySource : []),
    );
  }

  private async unplug(address: string): Promise<void> {
    await this.router.namespace.ip(`link delete ${linkName(address)}`);
    this.plugged.delete(address);
  }
}
