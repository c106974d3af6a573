import fc from "fast-check";

/** The same cases on every run, so that a failure is never luck. */
export const seeded = { seed: 6443, numRuns: 300 };

export function dotted(address: number): string {
  return [24, 16, 8, 0].map((shift) => (address >>> shift) & 255).join(".");
}

/** The first and last address of a range, worked out apart from the product's arithmetic. */
export function bounds(cidr: string): [number, number] {
  const [address = "", length] = cidr.split("/");
  const first = Buffer.from(address.split(".").map(Number)).readUInt32BE();
  return [first, first + 2 ** (32 - Number(length)) - 1];
}

export function anyCidr(widest: number, narrowest: number): fc.Arbitrary<string> {
  return fc
    .tuple(fc.integer({ min: 0, max: 2 ** 32 - 1 }), fc.integer({ min: widest, max: narrowest }))
    .map(([address, length]) => `${dotted(address - (address % 2 ** (32 - length)))}/${length}`);
}

/** Text that means something to YAML or to a shell. */
const syntax = [
  ...["no", "on", "y", "null", "~", "1:30", "010", "0x1f", "1e3", "1_000", ".inf", "2024-01-01", "<<", "---", "..."],
  ...["- ", ": ", " #", "*a", "&a", "!!str", "|", ">", "%", "@", "{", "[", "\n", "\t", " ", "\\", "'", '"'],
  ...["$HOME", "$(echo x)", "`echo x`", ";", "*", "-n", "é"],
];

export const awkwardText = fc.oneof(
  fc.array(fc.constantFrom(...syntax), { maxLength: 5 }).map((parts) => parts.join("")),
  fc.string(),
  fc.string({ unit: "grapheme" }),
);
