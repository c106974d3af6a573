// Which targets a network load balancer sends to.

export type Health = "initial" | "healthy" | "unhealthy" | "draining";

/**
 * The healthy ones; or, as AWS fails open, all that are still registered when none is healthy. AWS's nodes hear late of
 * a change, so those that were healthy after the time `heardAt` count too.
 */
export function receivers<T extends { health: Health; healthyAt?: number }>(targets: T[], heardAt = Infinity): T[] {
  const healthy = targets.filter(({ health, healthyAt = 0 }) => health === "healthy" || healthyAt > heardAt);
  return healthy.length > 0 ? healthy : targets.filter((target) => target.health !== "draining");
}

/** From haproxy's statistics, which call a server "UP" before its first check. */
export function healthOf(status: string, lastCheck: string): Health {
  if (!/L[467]/.test(lastCheck)) return "initial";
  return status.startsWith("UP") ? "healthy" : "unhealthy";
}
