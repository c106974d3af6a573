import { setTimeout as sleep } from "node:timers/promises";

export interface Clock {
  /** In milliseconds since 1970. */
  now(): number;
  /** About this long. The jitter keeps machines that failed together from trying again together. */
  pause(seconds: number): Promise<void>;
  /** Gives the function that stops it. */
  every(seconds: number, action: () => void): () => void;
}

export const systemClock: Clock = {
  now: () => Date.now(),
  pause: (seconds) => sleep(seconds * (750 + Math.random() * 500)),
  every(seconds, action) {
    const timer = setInterval(action, seconds * 1000).unref();
    return () => clearInterval(timer);
  },
};
