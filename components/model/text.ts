/** UTF-8, or UTF-16 with a byte-order mark, as Pulumi takes. Throws for anything else. */
export function decodeText(bytes: Buffer): string {
  const encoding = { fffe: "utf-16le", feff: "utf-16be" }[bytes.toString("hex", 0, 2)] ?? "utf-8";
  return new TextDecoder(encoding, { fatal: true }).decode(bytes);
}

/** Go's YAML parser, which Pulumi and kubectl use, also ends a line at a lone carriage return. */
export const withLineFeeds = (text: string): string => text.replace(/\r\n?/g, "\n");
