import type { Clock } from "./clock";
import { reason, Refusal } from "./errors";
import { showing } from "./log";

/** Tries until `attempt` succeeds or refuses, or `seconds` have passed. Then throws its last error. */
export async function retry<Result>(clock: Clock, seconds: number, attempt: () => Promise<Result>): Promise<Result> {
  const end = clock.now() + seconds * 1000;
  for (let wait = 0.25; ; wait = Math.min(wait * 1.5, 2)) {
    try {
      return await attempt();
    } catch (error) {
      if (error instanceof Refusal || clock.now() >= end) throw error;
    }
    await clock.pause(wait);
  }
}

/** The same for a wait that someone may be watching. As a function, `what` is given the last failure's reason. */
export function waitFor<Result>(
  clock: Clock,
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
  return showing(clock, retry(clock, seconds, noted), () => (typeof what === "string" ? what : what(why)));
}
