import { parse } from "yaml";
import { apiPort } from "../api-port";
import type { Spec } from "../settings";
import type { Credentials } from "../step-inputs";
import { toYaml } from "./yaml";

export function apiUrl(host: string): string {
  return `https://${host}:${apiPort}`;
}

interface Kubeconfig {
  "current-context": string;
  contexts: { name: string; context: { cluster: string; user: string } }[];
  clusters: { name: string; cluster: Record<"server" | "certificate-authority-data", string> }[];
  users: [{ name: string; user: Record<"client-certificate-data" | "client-key-data", string> }];
}

function cluster(name: string, host: string, ca: string): Kubeconfig["clusters"][number] {
  return { name, cluster: { server: apiUrl(host), "certificate-authority-data": btoa(ca) } };
}

function user(name: string, { cert, key }: Omit<Credentials, "ca">): Kubeconfig["users"][number] {
  return { name, user: { "client-certificate-data": btoa(cert), "client-key-data": btoa(key) } };
}

/** An admin kubeconfig with a context for each load balancer, and one for the API's own name if it has one. */
export function adminKubeconfig(
  name: string,
  hosts: { public: string; internal: string; dns?: string },
  admin: Credentials,
  current: "public" | "dns" = "public",
): string {
  const context = (endpoint: string): string => (endpoint === "public" ? name : `${name}-${endpoint}`);
  const endpoints = (["public", "internal", "dns"] as const).filter((endpoint) => hosts[endpoint]);
  return toYaml({
    apiVersion: "v1",
    kind: "Config",
    "current-context": context(current),
    contexts: endpoints.map((endpoint) => ({
      name: context(endpoint),
      context: { cluster: context(endpoint), user: name },
    })),
    clusters: endpoints.map((endpoint) => cluster(context(endpoint), hosts[endpoint] ?? "", admin.ca)),
    users: [user(name, admin)],
  });
}

/**
 * Prints the credentials, and leaves a second process to delete the provider's copies of them once it has ended. It is
 * inline so that it works from the state alone: a refresh or a destroy runs no program.
 */
const credentialPlugin = `
const [, provider] = process.argv, own = process.env.KUBEADM_AWS_CREDENTIALS;
if (!provider) {
  const args = [...process.execArgv, String(process.ppid)];
  require("node:child_process").spawn(process.execPath, args, { detached: true, stdio: "ignore" }).unref();
  process.stdout.write(Buffer.from(own, "base64"));
} else setInterval(() => {
  try { return process.kill(Number(provider), 0); } catch {}
  const fs = require("node:fs"), folder = require("node:os").tmpdir();
  for (const name of fs.readdirSync(folder).filter((name) => /^kubeconfig[0-9]+$/.test(name))) {
    try { if (fs.readFileSync(folder + "/" + name, "utf8").includes(own)) fs.unlinkSync(folder + "/" + name); } catch {}
  }
  process.exit();
}, 100);`;

/**
 * Pulumi's Kubernetes provider copies its kubeconfig to the temporary folder, and never deletes it. So the credentials
 * come from a plugin, which the provider runs as it starts, and which sees to that.
 */
export function providerKubeconfig(admin: string): string {
  const config = parse(admin) as Kubeconfig;
  const { cert, key } = readKubeconfig(admin).credentials;
  const apiVersion = "client.authentication.k8s.io/v1";
  const reply = { apiVersion, kind: "ExecCredential", status: { clientCertificateData: cert, clientKeyData: key } };
  const exec = {
    apiVersion,
    interactiveMode: "Never",
    command: "node",
    args: ["--eval", credentialPlugin],
    env: [{ name: "KUBEADM_AWS_CREDENTIALS", value: btoa(JSON.stringify(reply)) }],
  };
  return toYaml({ ...config, users: [{ name: config.users[0].name, user: { exec } }] });
}

/** The current server and the credentials of what `adminKubeconfig` made. */
export function readKubeconfig(text: string): { host: string; credentials: Credentials } {
  const { clusters, users, "current-context": current } = parse(text) as Kubeconfig;
  const found = clusters.find(({ name }) => name === current)?.cluster;
  if (!found) throw new RangeError(`The kubeconfig has no cluster ${current}.`);
  const [{ user: own }] = users;
  const [cert, key] = [atob(own["client-certificate-data"]), atob(own["client-key-data"])];
  return {
    host: new URL(found.server).hostname,
    credentials: { ca: atob(found["certificate-authority-data"]), cert, key },
  };
}

/** The same endpoints as `admin` has, for someone else. */
export function withUser(admin: string, person: string, credentials: Omit<Credentials, "ca">): string {
  const config = parse(admin) as Kubeconfig;
  const name = `${person}@${config.users[0].name}`;
  const contexts = config.contexts.map((endpoint) => ({ ...endpoint, context: { ...endpoint.context, user: name } }));
  return toYaml({ ...config, contexts, users: [user(name, credentials)] });
}

/** For anyone: it holds no secret, and `kubectl oidc-login` asks the identity provider who they are. */
export function oidcKubeconfig(name: string, host: string, ca: string, oidc: NonNullable<Spec["api"]["oidc"]>): string {
  const { issuerUrl, clientId, caCertificate, usernameClaim, groupsClaim } = oidc;
  // A provider leaves these claims out unless it is asked for the scope that holds them.
  const scopes = { email: "email", groups: "groups", name: "profile", preferred_username: "profile" };
  const wanted = Object.entries(scopes).filter(([claim]) => [usernameClaim, groupsClaim].includes(claim));
  const args = [
    ...["oidc-login", "get-token", `--oidc-issuer-url=${issuerUrl}`, `--oidc-client-id=${clientId}`],
    ...wanted.map(([, scope]) => `--oidc-extra-scope=${scope}`),
    ...(caCertificate ? [`--certificate-authority-data=${btoa(caCertificate)}`] : []),
  ];
  const exec = {
    apiVersion: "client.authentication.k8s.io/v1",
    interactiveMode: "IfAvailable",
    command: "kubectl",
    args,
  };
  const person = `oidc@${name}`;
  return toYaml({
    apiVersion: "v1",
    kind: "Config",
    "current-context": person,
    contexts: [{ name: person, context: { cluster: name, user: person } }],
    clusters: [cluster(name, host, ca)],
    users: [{ name: person, user: { exec } }],
  });
}

/** Tells a joining machine where the cluster is and which CA to trust. */
export function discoveryKubeconfig(host: string, ca: string): string {
  return toYaml({ apiVersion: "v1", kind: "Config", clusters: [cluster("", host, ca)] });
}

/** Lets a kubelet sign in by a join token. */
export function bootstrapKubeconfig(host: string, ca: string, token: string): string {
  const name = "bootstrap";
  return toYaml({
    apiVersion: "v1",
    kind: "Config",
    "current-context": name,
    contexts: [{ name, context: { cluster: name, user: name } }],
    clusters: [cluster(name, host, ca)],
    users: [{ name, user: { token } }],
  });
}
