/** A pool's `maxSurge` as a number of machines, given how many it has. */
export function surgeOf(maxSurge: number | string, size: number): number {
  return typeof maxSurge === "number" ? maxSurge : Math.max(1, Math.ceil((parseInt(maxSurge) * size) / 100));
}
