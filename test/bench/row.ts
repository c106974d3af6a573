/** One line of the table. Without a target, it is only for information. */
export interface Row {
  work: string;
  /** With its unit. */
  figure: string;
  /** What the figure is compared with, and that thing's own figure. */
  against?: string;
  ratio?: number;
  target?: { text: string; met: boolean };
}

export const seconds = (value: number): string => `${value.toFixed(1)} s`;

/** Two times in seconds, and the most that their ratio should be. */
export function against(work: string, took: number, other: string, theirs: number, most: number): Row {
  const ratio = took / theirs;
  const target = { text: `at most ${most}×`, met: ratio <= most };
  return { work, figure: seconds(took), against: `${other}, ${seconds(theirs)}`, ratio, target };
}

export const megabytes = (bytes: number): string => `${Math.round(bytes / 1e6)} MB`;

/** Of an even number of values, the higher of the middle two. */
export function median(values: number[]): number {
  return values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)] ?? NaN;
}

/** In seconds. */
export async function time(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return (performance.now() - start) / 1000;
}
