const image = "mirror.lab.invalid/lab/toolbox:1";

/** Pods that answer HTTP on port 8080 with their own name. */
function template(app: string, podSpec: object) {
  const serve = "mkdir -p /tmp/www; hostname >/tmp/www/index.html; trap exit TERM; httpd -f -p 8080 -h /tmp/www & wait";
  return {
    selector: { matchLabels: { app } },
    template: {
      metadata: { labels: { app } },
      spec: { containers: [{ name: app, image, command: ["sh", "-c", serve] }], ...podSpec },
    },
  };
}

export function everywhere(app: string) {
  const spec = template(app, { tolerations: [{ operator: "Exists" }] });
  return { apiVersion: "apps/v1", kind: "DaemonSet", metadata: { name: app }, spec };
}

export function deployment(app: string, replicas: number, podSpec: object = {}) {
  return {
    apiVersion: "apps/v1",
    kind: "Deployment",
    metadata: { name: app },
    spec: { replicas, ...template(app, podSpec) },
  };
}

/** As a production workload is written: it takes requests only while it can answer them. */
export function graceful(app: string, replicas: number) {
  const made = deployment(app, replicas);
  Object.assign(made.spec.template.spec.containers[0], {
    readinessProbe: { httpGet: { port: 8080 }, periodSeconds: 2 },
    lifecycle: { preStop: { sleep: { seconds: 8 } } },
  });
  return made;
}

export function service(app: string, nodePort: number) {
  const spec = { type: "NodePort", selector: { app }, ports: [{ port: 80, targetPort: 8080, nodePort }] };
  return { apiVersion: "v1", kind: "Service", metadata: { name: app }, spec };
}

export function budget(app: string, minAvailable: number) {
  const spec = { minAvailable, selector: { matchLabels: { app } } };
  return { apiVersion: "policy/v1", kind: "PodDisruptionBudget", metadata: { name: `${app}-budget` }, spec };
}
