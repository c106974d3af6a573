// The lab's address plan. Every public address is from a range that is reserved for examples or benchmarks.
import { IPv4 } from "ipaddr.js";

export const OPERATOR = "203.0.113.7";
export const OUTSIDER = "198.51.100.9";
export const PEER = "192.168.100.9";

/** The one host on the internet: router, name server and mirror. */
export const INTERNET_HOST = "198.19.0.10";
export const MIRROR_NAME = "mirror.lab.invalid";

/** Also that host, for the authenticator and the autoscaler, whose environment cannot name another endpoint. */
export const AWS_NAMES = ["sts", "autoscaling", "ec2"].map((service) => `${service}.us-east-1.amazonaws.com`);

/** Where the internet reaches the router of the nth VPC. */
export function uplinkAddress(n: number): string {
  return nthAddress("198.19.128.0/17", n);
}

export function gatewayOf(subnetCidr: string): string {
  return nthAddress(subnetCidr, 1);
}

export function resolverOf(vpcCidr: string): string {
  return nthAddress(vpcCidr, 2);
}

/** The router's end of the link to a private address. Linux allows 15 characters. */
export function linkName(address: string): string {
  return `eni-${Buffer.from(IPv4.parse(address).octets).toString("hex")}`;
}

function nthAddress(cidr: string, n: number): string {
  const bytes = Buffer.from(IPv4.networkAddressFromCIDR(cidr).octets);
  bytes.writeUInt32BE(bytes.readUInt32BE() + n);
  return bytes.join(".");
}
