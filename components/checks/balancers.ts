// Settings under which the load balancers would send requests to the wrong API servers.
import { error, type Finding, warning } from "../model/findings";
import { balancerNoticeSeconds, defaultShutdownDelaySeconds } from "../model/health";
import type { Spec } from "../model/settings";

export function shutdownDelay({ api, controlPlane }: Spec): Finding[] {
  // With one API server there is no other to send to.
  if (controlPlane.count === 1 || api.shutdownDelaySeconds >= balancerNoticeSeconds) return [];
  const why = `A load balancer can send requests to a stopping API server for ${balancerNoticeSeconds} s, so some would fail at each restart.`;
  return [warning("short-shutdown", "api.shutdownDelaySeconds", `${why} Use ${defaultShutdownDelaySeconds} or more.`)];
}

export function healthCheckTls({ controlPlane }: Spec): Finding[] {
  const why = "The load balancers' health checks do not speak TLS 1.3, so no API server would count as healthy.";
  return Object.entries(controlPlane.extraArgs.apiServer)
    .filter(([name, values]) => /^tls[-_]min[-_]version$/.test(name) && values.at(-1) === "VersionTLS13")
    .map(([name]) => error("health-check-tls", `controlPlane.extraArgs.apiServer.${name}`, `${why} Use VersionTLS12.`));
}
