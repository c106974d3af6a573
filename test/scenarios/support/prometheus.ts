// Prometheus in a pod on a worker, with the targets that docs/monitoring.md lists.
import assert from "node:assert/strict";
import { apply, eventually, kubectl } from "./run";
import { outputs } from "./stack";

const image = "mirror.lab.invalid/lab/prometheus:1";
const account = "/var/run/secrets/kubernetes.io/serviceaccount";
const rbac = "rbac.authorization.k8s.io";
const metadata = { name: "prometheus" };

const signedIn = (tls_config: object) => ({ scheme: "https", bearer_token_file: `${account}/token`, tls_config });
const verified = signedIn({ ca_file: `${account}/ca.crt` });
const selfSigned = signedIn({ insecure_skip_verify: true });

async function jobs() {
  const { controlPlanes, workers } = await outputs();
  const job = (job_name: string, machines: typeof workers, port: number, access = {}) => {
    const targets = machines.map(({ advertiseIp }) => `${advertiseIp}:${port}`);
    return { job_name, static_configs: [{ targets }], ...access };
  };
  const all = [...controlPlanes, ...workers];
  return [
    job("api", controlPlanes, 6443, verified),
    job("etcd", controlPlanes, 2381),
    job("events-etcd", controlPlanes, 2384),
    job("controller-manager", controlPlanes, 10257, selfSigned),
    job("scheduler", controlPlanes, 10259, selfSigned),
    job("kubelet", all, 10250, verified),
    job("kube-proxy", all, 10249),
    job("node-exporter", all, 9100),
  ];
}

function nodeExporter() {
  const labels = { app: "node-exporter" };
  const command = ["node_exporter", "--collector.disable-defaults", "--collector.meminfo"];
  const spec = {
    hostNetwork: true,
    tolerations: [{ operator: "Exists" }],
    containers: [{ name: "exporter", image, command }],
  };
  const template = { metadata: { labels }, spec };
  return {
    apiVersion: "apps/v1",
    kind: "DaemonSet",
    metadata: { name: labels.app },
    spec: { selector: { matchLabels: labels }, template },
  };
}

/** Gives the number of targets. */
export async function assertScraped(): Promise<number> {
  const scrape_configs = await jobs();
  const settings = JSON.stringify({ global: { scrape_interval: "5s" }, scrape_configs });
  const start = 'echo "$0" >/tmp/settings; exec prometheus --config.file=/tmp/settings --storage.tsdb.path=/tmp/data';
  const rules = [
    { nonResourceURLs: ["/metrics"], verbs: ["get"] },
    { apiGroups: [""], resources: ["nodes/metrics"], verbs: ["get"] },
  ];
  const subjects = [{ kind: "ServiceAccount", namespace: "default", ...metadata }];
  const containers = [{ ...metadata, image, command: ["sh", "-c", start, settings] }];
  await apply(
    nodeExporter(),
    { apiVersion: "v1", kind: "ServiceAccount", metadata },
    { apiVersion: `${rbac}/v1`, kind: "ClusterRole", metadata, rules },
    {
      apiVersion: `${rbac}/v1`,
      kind: "ClusterRoleBinding",
      metadata,
      subjects,
      roleRef: { apiGroup: rbac, kind: "ClusterRole", ...metadata },
    },
    { apiVersion: "v1", kind: "Pod", metadata, spec: { serviceAccountName: metadata.name, containers } },
  );
  const count = scrape_configs.flatMap(({ static_configs: [{ targets }] }) => targets).length;
  await eventually(120, async () => {
    const { data } = JSON.parse(await fromPrometheus("-f", "localhost:9090/api/v1/targets"));
    const activeTargets: Record<string, string>[] = data.activeTargets;
    const down = activeTargets.filter(({ health }) => health !== "up");
    assert.deepEqual(
      down.map(({ scrapeUrl, lastError }) => `${scrapeUrl} ${lastError}`),
      [],
    );
    assert.equal(activeTargets.length, count);
  });
  return count;
}

export const fromPrometheus = (...args: string[]) =>
  kubectl("exec", metadata.name, "--", "curl", "-sS", "-m", "5", ...args);
