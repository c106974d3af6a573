import { setTimeout as sleep } from "node:timers/promises";
import { showing } from "./log";

/** A failure that trying again cannot mend. */
export class Refusal extends Error {}

export function reason(error: unknown): string {
  if (error instanceof AggregateError) return [...new Set(error.errors.map(reason))].join("; ");
  return error instanceof Error ? error.message : String(error);
}

/** About this long. The jitter keeps machines that failed together from trying again together. */
export function pause(seconds: number): Promise<void> {
  return sleep(seconds * (750 + Math.random() * 500));
}

/** Tries until `attempt` succeeds or refuses, or `seconds` have passed. Then throws its last error. */
export async function retry<Result>(seconds: number, attempt: () => Promise<Result>): Promise<Result> {
  const end = Date.now() + seconds * 1000;
  for (let wait = 0.25; ; wait = Math.min(wait * 1.5, 2)) {
    try {
      return await attempt();
    } catch (error) {
      if (error instanceof Refusal || Date.now() >= end) throw error;
    }
    await pause(wait);
  }
}

/** The same for a wait that someone may be watching. As a function, `what` is given the last failure's reason. */
export function waitFor<Result>(
  what: string | ((why: string) => string),
  seconds: number,
  attempt: () => Promise<Result>,
): Promise<Result> {
  let why = "no answer yet";
  const noted = (): Promise<Result> =>
    attempt().catch((error: unknown) => {
      why = reason(error);
      throw error;
    });
  return showing(retry(seconds, noted), () => (typeof what === "string" ? what : what(why)));
}

/** Like Promise.all, but lets everything finish and reports every failure. */
export async function all<Result>(work: Promise<Result>[]): Promise<Result[]> {
  const results = await Promise.allSettled(work);
  const failures = results.flatMap((result) => (result.status === "rejected" ? [reason(result.reason)] : []));
  if (failures.length > 0) throw new Refusal(failures.join("\n"));
  return Promise.all(work);
}
