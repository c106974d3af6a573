// A policy engine as users install one: a webhook on ConfigMaps and Secrets that fails closed, served by a worker's pod.
import assert from "node:assert/strict";
import { apply, attempt, eventually, get, kubectl, run } from "./run";

const config = `
defaults
  mode http
  timeout client 30s
frontend policy
  bind :8443 ssl crt /usr/local/etc/haproxy/tls.pem
  option http-buffer-request
  http-request set-var(txn.allowed) str(true)
  http-request set-var(txn.allowed) str(false) if { req.body,json_query('$.request.name') -m str forbidden }
  http-request set-var(txn.uid) req.body,json_query('$.request.uid')
  http-request return status 200 content-type application/json lf-string '{"apiVersion":"admission.k8s.io/v1","kind":"AdmissionReview","response":{"uid":"%[var(txn.uid)]","allowed":%[var(txn.allowed)]}}'
`;

const read = async () => (await get("validatingwebhookconfiguration", "policy")).webhooks;

export async function installWebhook(podSpec: object = {}): Promise<void> {
  const subject = ["-subj", "/CN=policy", "-addext", "subjectAltName=DNS:policy.default.svc"];
  const pem = await run("sh", [
    "-c",
    'openssl req -x509 -newkey rsa:2048 -nodes -keyout - "$@" | cat',
    "sh",
    ...subject,
  ]);
  const [metadata, labels] = [{ name: "policy" }, { app: "policy" }];
  const container = {
    name: "policy",
    image: "ecr-public.aws.com/docker/library/haproxy:3.3.10-alpine",
    volumeMounts: [{ name: "config", mountPath: "/usr/local/etc/haproxy" }],
  };
  const volumes = [{ name: "config", secret: { secretName: "policy" } }];
  const spec = { containers: [container], volumes, terminationGracePeriodSeconds: 1, ...podSpec };
  const webhook = {
    name: "policy.example.com",
    admissionReviewVersions: ["v1"],
    sideEffects: "None",
    failurePolicy: "Fail",
    clientConfig: {
      service: { namespace: "default", name: "policy" },
      caBundle: btoa(pem.slice(pem.indexOf("-----BEGIN CERTIFICATE"))),
    },
    rules: [{ apiGroups: [""], apiVersions: ["v1"], operations: ["*"], resources: ["configmaps", "secrets", "nodes"] }],
  };
  const stringData = {
    "haproxy.cfg": `global\n  maxconn 100\n  tune.bufsize 1048576\n${config}`,
    "tls.pem": `${pem}\n`,
  };
  await apply(
    { apiVersion: "v1", kind: "Secret", metadata, stringData },
    {
      apiVersion: "v1",
      kind: "Service",
      metadata,
      spec: { selector: labels, ports: [{ port: 443, targetPort: 8443 }] },
    },
    {
      apiVersion: "apps/v1",
      kind: "Deployment",
      metadata,
      spec: { selector: { matchLabels: labels }, template: { metadata: { labels }, spec } },
    },
    {
      apiVersion: "admissionregistration.k8s.io/v1",
      kind: "ValidatingWebhookConfiguration",
      metadata,
      webhooks: [webhook],
    },
  );
  // In the cluster, so that it is the same after a restore into another stack.
  await kubectl("annotate", "deployment", "policy", `webhooks=${JSON.stringify(await read())}`);
  await assertWebhookAsInstalled();
}

/** Its configuration is the same, and it judges even the administrator's writes to kube-system. */
export async function assertWebhookAsInstalled(): Promise<void> {
  assert.deepEqual(await read(), JSON.parse((await get("deployment", "policy")).metadata.annotations.webhooks));
  await eventually(120, async () => {
    const { output } = await attempt("kubectl", ["create", "configmap", "forbidden", "-n", "kube-system"]);
    assert.match(output, /"policy.example.com" denied the request/);
  });
}
