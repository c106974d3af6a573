// When certificates are renewed.
import { minutesOf } from "../duration";
import type { Spec } from "../settings";

export function lifetimeMinutes(spec: Spec): number {
  return minutesOf(spec.certificates.lifetime);
}

/** A systemd calendar on which no two slots have the same turn, and a turn comes well before a due certificate ends. */
export function renewalTurns(slot: string, minutes: number): string {
  // There are at most five slots.
  const index = Number(/\d+$/.exec(slot));
  return minutes >= 4 * 60 ? `*:${index * 12} UTC` : `*:${index}/5 UTC`;
}

/**
 * For a certificate in the stack, whose provider counts in hours. It is renewed at the latest when half of `minutes`
 * has passed. That reruns the steps, so an `up` that comes after the machines' certificates have expired mends them.
 */
export function validity(minutes: number): { validityPeriodHours: number; earlyRenewalHours: number } {
  const hours = Math.ceil(minutes / 60);
  return { validityPeriodHours: hours, earlyRenewalHours: hours - Math.floor(minutes / 120) };
}
