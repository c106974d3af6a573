import { apiPort } from "../spec/firewall";
import type { Credentials } from "./step-inputs";
import { toYaml } from "./yaml";

export function apiUrl(host: string): string {
  return `https://${host}:${apiPort}`;
}

function base64(text: string): string {
  return Buffer.from(text).toString("base64");
}

function cluster(name: string, host: string, ca: string): object {
  return { name, cluster: { server: apiUrl(host), "certificate-authority-data": base64(ca) } };
}

/** An admin kubeconfig with a context for each load balancer. The public one is current. */
export function adminKubeconfig(name: string, hosts: { public: string; internal: string }, admin: Credentials): string {
  const ways = Object.entries({ [name]: hosts.public, [`${name}-internal`]: hosts.internal });
  return toYaml({
    apiVersion: "v1",
    kind: "Config",
    "current-context": name,
    contexts: ways.map(([way]) => ({ name: way, context: { cluster: way, user: name } })),
    clusters: ways.map(([way, host]) => cluster(way, host, admin.ca)),
    users: [{ name, user: { "client-certificate-data": base64(admin.cert), "client-key-data": base64(admin.key) } }],
  });
}

/** Tells a joining machine where the cluster is and which CA to trust. */
export function discoveryKubeconfig(host: string, ca: string): string {
  return toYaml({ apiVersion: "v1", kind: "Config", clusters: [cluster("", host, ca)] });
}
