// How API servers are judged healthy. The load balancers and the API servers' own flags must agree on it.

export const balancerCheck = { intervalSeconds: 5, threshold: 2 };

/** How long a stopping API server fails `/readyz` while it still serves: twice what the load balancers need. */
export const shutdownDelaySeconds = 2 * balancerCheck.intervalSeconds * balancerCheck.threshold;

/** Trouble in the Events etcd must not restart an API server or take it out of service. */
export function healthPath(check: "livez" | "readyz"): string {
  return `/${check}?exclude=etcd-override-0&exclude=etcd-override-readiness-0`;
}
