// Which targets a network load balancer sends to.

export type Health = "initial" | "healthy" | "unhealthy" | "draining";

/** The healthy ones; or, as AWS fails open, all that are still registered when none is healthy. */
export function receivers<T extends { health: Health }>(targets: T[]): T[] {
  const healthy = targets.filter((target) => target.health === "healthy");
  return healthy.length > 0 ? healthy : targets.filter((target) => target.health !== "draining");
}

/** From haproxy's statistics, which call a server "UP" before its first check. */
export function healthOf(status: string, lastCheck: string): Health {
  if (!/L[467]/.test(lastCheck)) return "initial";
  return status.startsWith("UP") ? "healthy" : "unhealthy";
}
