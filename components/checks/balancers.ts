// Settings under which the load balancers would send requests to the wrong API servers.
import { error, type Finding, warning } from "../model/findings";
import { balancerNoticeSeconds, defaultShutdownDelaySeconds } from "../model/health";
import type { Spec } from "../model/settings";
import { listArguments } from "./arguments/given";

export function shutdownDelay({ api, controlPlane }: Spec): Finding[] {
  // With one API server there is no other to send to.
  if (controlPlane.count === 1 || api.shutdownDelaySeconds >= balancerNoticeSeconds) return [];
  const why = `A load balancer can send requests to a stopping API server for ${balancerNoticeSeconds} s, so some would fail at each restart.`;
  return [warning("short-shutdown", "api.shutdownDelaySeconds", `${why} Use ${defaultShutdownDelaySeconds} or more.`)];
}

export function healthCheckTls(spec: Spec): Finding[] {
  return listArguments(spec).flatMap(({ program, name, values, path }) => {
    const [only13, noRsa] = [
      name === "tls-min-version" && values.at(-1) === "VersionTLS13",
      // The API servers' keys are RSA, and the other suites are those of TLS 1.3.
      name === "tls-cipher-suites" && !values.join().includes("_RSA_WITH_"),
    ];
    if (program !== "apiServer" || !(only13 || noRsa)) return [];
    const why = "The load balancers' health checks do not speak TLS 1.3, so no API server would count as healthy.";
    const fix = only13 ? "Use VersionTLS12." : "Add TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256.";
    return error("health-check-tls", path, `${why} ${fix}`);
  });
}
