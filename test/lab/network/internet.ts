// The world outside the VPCs. It has no link to the real one.
import { ENDPOINT, MACHINES_PORT } from "../cloud/api";
import { run } from "../process";
import { INTERNET_HOST, OPERATOR, OUTSIDER, PEER } from "./addresses";
import { Namespace } from "./namespace";
import { relay } from "./relay";

export const internet = new Namespace("internet");
export const peer = new Namespace("peer");
const operator = new Namespace("operator");
/** Two, so that a CI runner's address can change between runs. */
const outsiders = { outsider: OUTSIDER, stranger: "198.51.100.10" };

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
  await relay(internet, MACHINES_PORT, INTERNET_HOST);
  await peer.create();
  await connect(operator, "operator", OPERATOR);
  for (const [name, address] of Object.entries(outsiders)) {
    const host = new Namespace(name);
    await host.create();
    await connect(host, name, address);
    await relayAws(host);
  }
  // Its private address is no use on the internet, but it needs the name server.
  await connect(peer, "vpn", PEER, INTERNET_HOST);
  await relayAws(peer);
}

/** AWS's API answers any address, and the lab's is on the operator's loopback. */
function relayAws(host: Namespace): Promise<void> {
  return relay(host, Number(new URL(ENDPOINT).port));
}
