// haproxy's configuration for one listener. Targets are added while it runs, so that no connection is cut.
import type { HealthCheck, Listener, Target } from "../cloud/model";

/** Checks run in a backend that carries no traffic, which leaves it to policy.ts to act on them. */
export const CHECKS = "checks";

export function haproxyConfig({ port, idleSeconds, check }: Listener, addresses: string[], socket: string): string {
  const http = [`  option httpchk GET ${quote(check.path)}`, `  http-check expect status ${check.statuses}`];
  return [
    "global",
    "  maxconn 2000",
    "  nbthread 1",
    `  stats socket ${quote(socket)} level admin`,
    "defaults",
    "  mode tcp",
    // An NLB passes packets on: it does not try another target when one is dead.
    "  retries 0",
    `  timeout connect ${check.timeoutSeconds}s`,
    `  timeout check ${check.timeoutSeconds}s`,
    `  timeout client ${idleSeconds}s`,
    `  timeout server ${idleSeconds}s`,
    `backend ${CHECKS}`,
    ...(check.protocol === "TCP" ? [] : http),
    ...addresses.flatMap((address) => [
      `listen ${address}`,
      `  bind ${address}:${port}`,
      `  source ${address}`,
      "  balance roundrobin",
    ]),
    "",
  ].join("\n");
}

export function checkOptions(check: HealthCheck, target: Target): string {
  const timing = `inter ${check.intervalSeconds}s rise ${check.healthyThreshold} fall ${check.unhealthyThreshold}`;
  // AWS's health checks do not speak TLS 1.3.
  const tls = check.protocol === "HTTPS" ? " check-ssl verify none ssl-max-ver TLSv1.2" : "";
  return `check port ${check.port ?? target.port} ${timing}${tls}`;
}

function quote(text: string): string {
  return `'${text.replaceAll("'", String.raw`'\''`)}'`;
}
