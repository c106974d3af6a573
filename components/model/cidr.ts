import { IPv4 } from "ipaddr.js";

/** Whether `text` is a dotted-decimal IPv4 range. */
export function isCidr(text: string): boolean {
  return /^(\d+\.){3}\d+\/(0|[1-9]\d?)$/.test(text) && IPv4.isValidCIDR(text) && isIp(text.replace(/\/.*/, ""));
}

export function isIp(text: string): boolean {
  return IPv4.isValidFourPartDecimal(text);
}

export function prefixLength(cidr: string): number {
  return IPv4.parseCIDR(cidr)[1];
}

/** The same range, written with its first address. */
export function canonical(cidr: string): string {
  return `${IPv4.networkAddressFromCIDR(cidr).toString()}/${prefixLength(cidr)}`;
}

export function overlap(a: string, b: string): boolean {
  return IPv4.parseCIDR(a)[0].match(IPv4.parseCIDR(b)[0], Math.min(prefixLength(a), prefixLength(b)));
}

/** AWS puts a subnet's router at its second address. */
export function routerOf(subnet: string): string {
  return block(subnet, 32 - prefixLength(subnet), 1).replace("/32", "");
}

/** Block number `index` of `cidr`, cut into 2^bits equal blocks. */
export function block(cidr: string, bits: number, index: number): string {
  const length = prefixLength(cidr) + bits;
  const base = IPv4.networkAddressFromCIDR(cidr).octets.reduce((sum, octet) => sum * 256 + octet, 0);
  const first = base + index * 2 ** (32 - length);
  return `${[24, 16, 8, 0].map((shift) => (first >>> shift) & 255).join(".")}/${length}`;
}
