// How API servers are judged healthy. The load balancers and the API servers' own flags must agree on it.

export const balancerCheck = { intervalSeconds: 5, threshold: 2 };

/** After it has marked a target unhealthy, a network load balancer can send it new connections for this long. */
const balancerLagSeconds = 40;

/** From an API server's first failed check until no load balancer uses it. */
export const balancerNoticeSeconds = balancerCheck.intervalSeconds * balancerCheck.threshold + balancerLagSeconds;

export const defaultShutdownDelaySeconds = balancerNoticeSeconds + 20;

/** After its delay, an API server gives requests in flight up to a minute. scripts/node/static-pods.sh does the same sum. */
export const shutdownGraceSeconds = (delaySeconds: number): number => delaySeconds + 65;

/** Trouble in the Events etcd must not restart an API server or take it out of service. */
export function healthPath(check: "livez" | "readyz"): string {
  return `/${check}?exclude=etcd-override-0&exclude=etcd-override-readiness-0`;
}
