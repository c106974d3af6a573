import { distance } from "fastest-levenshtein";

/** The candidate that `typed` could be a slip for, if there is one. */
export function nearest(typed: string, candidates: string[]): string | undefined {
  const plain = (name: string): string => name.slice(0, 100).toLowerCase().replace(/[-_]/g, "");
  const word = plain(typed);
  const scored = candidates.map((candidate) => {
    const other = plain(candidate);
    const reordered = [...word].sort().join() === [...other].sort().join();
    const slips = distance(word, other);
    const partial = Math.min(word.length, other.length) >= 4 && (other.includes(word) || word.includes(other));
    return {
      candidate,
      slips,
      close: slips <= Math.max(word.length, other.length) / 3 || (reordered && slips <= 2) || partial,
    };
  });
  return scored.filter(({ close }) => close).sort((a, b) => a.slips - b.slips)[0]?.candidate;
}

/** A sentence with a space after it, or nothing. */
export function didYouMean(typed: string, candidates: string[]): string {
  const meant = nearest(typed, candidates);
  return meant ? `Did you mean "${meant}"? ` : "";
}
