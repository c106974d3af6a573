export const minutesIn = { m: 1, h: 60, d: 24 * 60 };

/** `90m`, `8h` or `30d` in minutes. Anything else is NaN. */
export function minutesOf(duration: string): number {
  if (!/^[1-9]\d{0,6}[mhd]$/.test(duration)) return NaN;
  return parseInt(duration) * minutesIn[duration.slice(-1) as keyof typeof minutesIn];
}

export function isWithin(duration: string, least: string, most: string): boolean {
  const minutes = minutesOf(duration);
  return minutes >= minutesOf(least) && minutes <= minutesOf(most);
}
