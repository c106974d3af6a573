/** Tells the user something. Standard output belongs to the command that the lab runs. */
export function say(message: string): void {
  console.error(`lab: ${message}`);
}

/** Reports slow work as it goes, and says nothing of work that is over at once. */
export async function step<T>(title: string, work: () => Promise<T>): Promise<T> {
  const began = Date.now();
  const seconds = (): number => Math.round((Date.now() - began) / 1000);
  const first = setTimeout(() => say(`${title}...`), 1000);
  const later = setInterval(() => say(`${title}: still working after ${seconds()} s`), 30_000);
  try {
    const result = await work();
    if (Date.now() - began > 1000) say(`${title}: done in ${seconds()} s`);
    return result;
  } finally {
    clearTimeout(first);
    clearInterval(later);
  }
}
