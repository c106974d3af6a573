// Which generations of the cluster's keys exist, and which of them it trusts.
import type { ClusterRecord } from "./record";
import type { Spec } from "./settings";

export interface Generations {
  /** The one that signs and encrypts. */
  current: number;
  /** The stack keeps every one up to this, since an old snapshot needs the encryption key of its time. */
  highest: number;
  /** The current one first, and then the newest. */
  trusted: number[];
  shutOut: number[];
}

export function generationsOf({ keys: { generation, trustPrevious } }: Spec, record: ClusterRecord): Generations {
  const { keys, keysInUse = [] } = record;
  const highest = Math.max(generation, keys?.highest ?? 0, ...keysInUse);
  const others = Array.from({ length: highest + 1 }, (_, index) => highest - index).filter((n) => n !== generation);
  // A record that is lost is no reason to trust a key again.
  const isTrusted = (n: number): boolean => trustPrevious && (keys ? !keys.shutOut.includes(n) : keysInUse.includes(n));
  return {
    current: generation,
    highest,
    trusted: [generation, ...others.filter(isTrusted)],
    shutOut: others.filter((n) => !isTrusted(n)),
  };
}

/** Part of the stored format. The first generation's resources have the cluster's own name. */
export const generationName = (name: string, generation: number): string =>
  generation === 0 ? name : `${name}-keys-${generation}`;
