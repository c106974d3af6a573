import { type Cloud, interfacesOf, type Vpc } from "../cloud/model";
import { run } from "../process";
import { PEER, uplinkAddress } from "./addresses";
import { outwardAddress, ruleset } from "./firewall";
import { connect, internet, peer } from "./internet";
import { Namespace } from "./namespace";

/** One VPC. Each has a namespace of its own, so that two may use the same range. */
export class Router {
  private static made = 0;
  private readonly serial = ++Router.made;
  private readonly link = `vpc${this.serial}`;
  private readonly uplink = uplinkAddress(this.serial);
  readonly namespace = new Namespace(this.link);
  private rules = "";
  private announced: string[] = [];

  constructor(readonly vpc: Vpc) {}

  async create(): Promise<void> {
    await this.namespace.create("ipv4.ip_forward=1", "netfilter.nf_conntrack_tcp_be_liberal=1");
    await connect(this.namespace, this.link, this.uplink);
    await this.namespace.ip(
      `link add name peer up type veth peer name ${this.link} netns ${peer.name}`,
      `route add ${PEER} dev peer`,
    );
    // Of two VPCs with one range, the peer reaches the older.
    await peer.ip(
      `link set ${this.link} up`,
      `route add ${this.vpc.cidr} via ${this.uplink} dev ${this.link} onlink metric ${this.serial}`,
    );
  }

  async sync(cloud: Cloud): Promise<void> {
    const rules = ruleset(this.vpc, cloud);
    if (rules === this.rules) return;
    await run(this.namespace.command("nft", "--file", "-"), rules);

    const nics = interfacesOf(cloud).filter((nic) => nic.vpcId === this.vpc.id);
    const wanted = [...new Set(nics.flatMap((nic) => outwardAddress(nic) ?? []))];
    await internet.ip(
      ...this.announced.filter((ip) => !wanted.includes(ip)).map((ip) => `route flush ${ip}/32 dev ${this.link}`),
      ...wanted.map((ip) => `route replace ${ip} via ${this.uplink} dev ${this.link} onlink`),
    );
    this.announced = wanted;
    this.rules = rules;
  }

  async delete(): Promise<void> {
    await this.namespace.delete();
  }
}
