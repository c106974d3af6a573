// The world outside the VPCs. It has no link to the real one.
import { run } from "../process";
import { INTERNET_HOST, OPERATOR, OUTSIDER, PEER } from "./addresses";
import { Namespace } from "./namespace";

export const internet = new Namespace("internet");
export const peer = new Namespace("peer");
const operator = new Namespace("operator");
const outsider = new Namespace("outsider");

/** Gives a host an address on the internet, and a route to `reach`. */
export async function connect(host: Namespace, link: string, address: string, reach = "default"): Promise<void> {
  await internet.ip(
    `link add name ${link} up type veth peer name wan netns ${host.name}`,
    `route add ${address} dev ${link}`,
  );
  await host.ip(
    "link set lo up",
    "link set wan up",
    `address add ${address}/32 dev wan`,
    `route add ${reach} via ${INTERNET_HOST} dev wan onlink`,
  );
}

export async function createInternet(): Promise<void> {
  await internet.create("ipv4.ip_forward=1", "ipv4.conf.all.send_redirects=0", "ipv4.conf.default.send_redirects=0");
  await internet.ip(`address add ${INTERNET_HOST}/32 dev lo`, "route add blackhole default");
  await run(["ip", "netns", "attach", operator.name, String(process.pid)]);
  await outsider.create();
  await peer.create();
  await connect(operator, "operator", OPERATOR);
  await connect(outsider, "outsider", OUTSIDER);
  // Its private address is no use on the internet, but it needs the name server.
  await connect(peer, "vpn", PEER, INTERNET_HOST);
}
