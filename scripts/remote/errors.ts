// The kinds of failure. What is retried and what is forgiven depends on the kind, so nothing here changes one.

/** A failure that trying again cannot mend. */
export class Refusal extends Error {}

/** The machine could not be reached, or went silent. What a script on it had done by then is not known. */
export class Unreachable extends Error {}

/** Something answers at a machine's address, and is not that machine. This does not show that the machine is dead. */
export class WrongHostKey extends Error {}

export function reason(error: unknown): string {
  if (error instanceof AggregateError) return [...new Set(error.errors.map(reason))].join("; ");
  // All that `fetch` says itself is "fetch failed".
  if (error instanceof TypeError && error.cause) return `${error.message}: ${reason(error.cause)}`;
  return error instanceof Error ? error.message : String(error);
}

/** Like Promise.all, but lets everything finish and reports every failure. */
export async function all<Result>(work: Promise<Result>[]): Promise<Result[]> {
  const results = await Promise.allSettled(work);
  const failures = results.flatMap((result): unknown[] => (result.status === "rejected" ? [result.reason] : []));
  if (failures.length < 2) return Promise.all(work);
  const message = failures.map(reason).join("\n");
  if (failures.some((failure) => failure instanceof Refusal)) throw new Refusal(message);
  const Kind = [Unreachable, WrongHostKey].find((kind) => failures.every((failure) => failure instanceof kind));
  throw new (Kind ?? Error)(message);
}
