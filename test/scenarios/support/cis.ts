// Sections 1 to 4 of the CIS Kubernetes Benchmark 1.12, judged on what running nodes have.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { encryptionFile } from "../../../components/model/kubeadm/keyring";
import { present } from "./present";
import { kubectl, onNode } from "./run";

type Flags = Record<string, string | undefined>;
type Check<Subject = Node> = (subject: Subject) => boolean;

interface Kubelet {
  authentication: { anonymous: { enabled: boolean }; x509: { clientCAFile?: string } };
  authorization: { mode: string };
  readOnlyPort?: number;
  streamingConnectionIdleTimeout?: string;
  makeIPTablesUtilChains?: boolean;
  tlsCertFile?: string;
  serverTLSBootstrap?: boolean;
  rotateCertificates?: boolean;
  featureGates?: Record<string, boolean>;
  tlsCipherSuites?: string[];
  podPidsLimit?: number;
  seccompDefault?: boolean;
}

export interface Node {
  name: string;
  /** The survey's lines, split into words. The first word says what the line is about. */
  facts: string[][];
  kubelet: Kubelet;
}

export interface CisResult {
  item: string;
  /** The nodes on which it does not hold. */
  failsOn: string[];
}

// A worker lacks many of these paths. A check that finds nothing to judge throws, so errors need not stop the script.
export const survey = String.raw`
  about() { sed "s/^/$1 /"; }
  list() { find -L "$@" -printf '%p %m %u:%g\n' | about file; }
  ps -eww -o comm= -o args= | grep -E '^(kube|etcd)' | about process
  list /etc/kubernetes /etc/cni/net.d /var/lib/cni/networks
  list /var/lib/etcd* /var/lib/kubelet/{config.yaml,pods/*/volumes/*configmap/kube-proxy/kubeconfig.conf} \
    $(systemctl show kubelet --value -p FragmentPath -p DropInPaths) -maxdepth 0
  find /etc/kubernetes/pki -name '*.crt' -exec sha256sum {} + | about digest
  grep -owE 'identity|aescbc|aesgcm|secretbox|kms' ${encryptionFile} | about provider
  ss -Hltn 'sport = :10249' | about metrics`;

/** Throws if there are none, since "no flag" and "no open file" would otherwise hold of what is not there. */
function facts(node: Node, kind: string, first: RegExp | string = /./): string[][] {
  const matches = (word: string) => (typeof first === "string" ? word === first : first.test(word));
  const found = node.facts.filter((words) => words[0] === kind && matches(words[1])).map((words) => words.slice(1));
  assert.ok(found.length > 0, `${node.name} has no ${kind} ${first}`);
  return found;
}

const mode =
  (path: RegExp | string, most: number): Check =>
  (node) =>
    facts(node, "file", path).every(([, bits]) => (parseInt(bits, 8) & ~most) === 0);

const owner =
  (path: RegExp | string, wanted = "root:root"): Check =>
  (node) =>
    facts(node, "file", path).every(([, , actual]) => actual === wanted);

/** Of each process with that name: there are two of etcd when Events have their own. */
function flagsOf(node: Node, program: string): Flags[] {
  // The kernel keeps 15 characters of a name.
  return facts(node, "process", program.slice(0, 15)).map((words) => {
    const flags = words.map((word) => /^--([^=]+)(?:=(.*))?$/.exec(word)).filter((found) => found !== null);
    return Object.fromEntries(flags.map(([, name, value = "true"]) => [name, value]));
  });
}

const [api, manager, scheduler, etcd] = ["kube-apiserver", "kube-controller-manager", "kube-scheduler", "etcd"].map(
  (program) =>
    (check: Check<Flags>): Check =>
    (node) =>
      flagsOf(node, program).every(check),
);

const set =
  (...names: string[]) =>
  (flags: Flags) =>
    names.every((name) => flags[name]);
const has = (name: string, value: string) => (flags: Flags) => (flags[name] ?? "").split(",").includes(value);
const lacks = (name: string, value: string) => (flags: Flags) => !has(name, value)(flags);
const atLeast = (name: string, least: number) => (flags: Flags) => Number(flags[name]) >= least;

/** Forward secrecy and authenticated encryption. No list means Go's own, which has more. */
function strong(suites: string[] = []): boolean {
  return suites.length > 0 && suites.every((suite) => /^TLS_(ECDHE_\w+_WITH_)?(AES_\d+_GCM|CHACHA20)_/.test(suite));
}

function ownAuthority(node: Node): boolean {
  const digest = (path?: string) => facts(node, "digest").find(([, file]) => file === path)?.[0];
  const clusters = digest(flagsOf(node, "kube-apiserver")[0]["client-ca-file"]);
  return etcd((flags) => ![undefined, clusters].includes(digest(flags["trusted-ca-file"])))(node);
}

const manifest = (name: string) => new RegExp(`^/etc/kubernetes/manifests/${name}[^/]*$`);
const cni = /^\/etc\/cni\/net.d\/.|^\/var\/lib\/cni\/networks\/.+\/./;
const admins = /^\/etc\/kubernetes\/(super-)?admin.conf$/;
const units = /\/kubelet.service(.d\/.+)?$/;
const proxyKubeconfig = /\/kube-proxy\/kubeconfig.conf$/;

const controlPlaneChecks: Record<string, Check> = {
  "1.1.1": mode(manifest("kube-apiserver"), 0o600),
  "1.1.2": owner(manifest("kube-apiserver")),
  "1.1.3": mode(manifest("kube-controller-manager"), 0o600),
  "1.1.4": owner(manifest("kube-controller-manager")),
  "1.1.5": mode(manifest("kube-scheduler"), 0o600),
  "1.1.6": owner(manifest("kube-scheduler")),
  "1.1.7": mode(manifest("etcd"), 0o600),
  "1.1.8": owner(manifest("etcd")),
  "1.1.9": mode(cni, 0o600),
  "1.1.10": owner(cni),
  "1.1.11": (node) => etcd((flags) => mode(present(flags["data-dir"]), 0o700)(node))(node),
  "1.1.12": (node) => etcd((flags) => owner(present(flags["data-dir"]), "etcd:etcd")(node))(node),
  "1.1.13": mode(admins, 0o600),
  "1.1.14": owner(admins),
  "1.1.15": mode("/etc/kubernetes/scheduler.conf", 0o600),
  "1.1.16": owner("/etc/kubernetes/scheduler.conf"),
  "1.1.17": mode("/etc/kubernetes/controller-manager.conf", 0o600),
  "1.1.18": owner("/etc/kubernetes/controller-manager.conf"),
  "1.1.19": owner(/^\/etc\/kubernetes\/pki/),
  "1.1.20": mode(/^\/etc\/kubernetes\/pki\/.*\.crt$/, 0o644),
  "1.1.21": mode(/^\/etc\/kubernetes\/pki\/.*\.key$/, 0o600),
  "1.2.1": api(has("anonymous-auth", "false")),
  "1.2.2": api((flags) => !flags["token-auth-file"]),
  "1.2.3": api(has("enable-admission-plugins", "DenyServiceExternalIPs")),
  "1.2.4": api(set("kubelet-client-certificate", "kubelet-client-key")),
  "1.2.5": api(set("kubelet-certificate-authority")),
  "1.2.6": api(lacks("authorization-mode", "AlwaysAllow")),
  "1.2.7": api(has("authorization-mode", "Node")),
  "1.2.8": api(has("authorization-mode", "RBAC")),
  "1.2.9": api(has("enable-admission-plugins", "EventRateLimit")),
  "1.2.10": api(lacks("enable-admission-plugins", "AlwaysAdmit")),
  "1.2.11": api(has("enable-admission-plugins", "AlwaysPullImages")),
  "1.2.12": api(lacks("disable-admission-plugins", "ServiceAccount")),
  "1.2.13": api(lacks("disable-admission-plugins", "NamespaceLifecycle")),
  "1.2.14": api(has("enable-admission-plugins", "NodeRestriction")),
  "1.2.15": api(has("profiling", "false")),
  "1.2.16": api(set("audit-log-path")),
  "1.2.17": api(atLeast("audit-log-maxage", 30)),
  "1.2.18": api(atLeast("audit-log-maxbackup", 10)),
  "1.2.19": api(atLeast("audit-log-maxsize", 100)),
  "1.2.21": api(lacks("service-account-lookup", "false")),
  "1.2.22": api(set("service-account-key-file")),
  "1.2.23": api(set("etcd-certfile", "etcd-keyfile")),
  "1.2.24": api(set("tls-cert-file", "tls-private-key-file")),
  "1.2.25": api(set("client-ca-file")),
  "1.2.26": api(set("etcd-cafile")),
  "1.2.27": api(has("encryption-provider-config", encryptionFile)),
  // The first provider is the one that writes.
  "1.2.28": (node) => ["aescbc", "kms", "secretbox"].includes(facts(node, "provider")[0][0]),
  "1.2.29": api((flags) => strong(flags["tls-cipher-suites"]?.split(","))),
  "1.2.30": api(has("service-account-extend-token-expiration", "false")),
  "1.3.1": manager(set("terminated-pod-gc-threshold")),
  "1.3.2": manager(has("profiling", "false")),
  "1.3.3": manager(has("use-service-account-credentials", "true")),
  "1.3.4": manager(set("service-account-private-key-file")),
  "1.3.5": manager(set("root-ca-file")),
  "1.3.6": manager(lacks("feature-gates", "RotateKubeletServerCertificate=false")),
  "1.3.7": manager(has("bind-address", "127.0.0.1")),
  "1.4.1": scheduler(has("profiling", "false")),
  "1.4.2": scheduler(has("bind-address", "127.0.0.1")),
  "2.1": etcd(set("cert-file", "key-file")),
  "2.2": etcd(has("client-cert-auth", "true")),
  "2.3": etcd(lacks("auto-tls", "true")),
  "2.4": etcd(set("peer-cert-file", "peer-key-file")),
  "2.5": etcd(has("peer-client-cert-auth", "true")),
  "2.6": etcd(lacks("peer-auto-tls", "true")),
  "2.7": ownAuthority,
  "3.2.1": api(set("audit-policy-file")),
};

const nodeChecks: Record<string, Check> = {
  "4.1.1": mode(units, 0o600),
  "4.1.2": owner(units),
  "4.1.3": mode(proxyKubeconfig, 0o600),
  "4.1.4": owner(proxyKubeconfig),
  "4.1.5": mode("/etc/kubernetes/kubelet.conf", 0o600),
  "4.1.6": owner("/etc/kubernetes/kubelet.conf"),
  "4.1.7": mode("/etc/kubernetes/pki/ca.crt", 0o644),
  "4.1.8": owner("/etc/kubernetes/pki/ca.crt"),
  "4.1.9": mode("/var/lib/kubelet/config.yaml", 0o600),
  "4.1.10": owner("/var/lib/kubelet/config.yaml"),
  "4.2.1": ({ kubelet }) => kubelet.authentication.anonymous.enabled === false,
  "4.2.2": ({ kubelet }) => kubelet.authorization.mode === "Webhook",
  "4.2.3": ({ kubelet }) => Boolean(kubelet.authentication.x509.clientCAFile),
  "4.2.4": ({ kubelet }) => !kubelet.readOnlyPort,
  "4.2.5": ({ kubelet }) => kubelet.streamingConnectionIdleTimeout !== "0s",
  "4.2.6": ({ kubelet }) => kubelet.makeIPTablesUtilChains !== false,
  "4.2.7": (node) => flagsOf(node, "kubelet").every((flags) => !flags["hostname-override"]),
  // A kubelet that has signed its own certificate reports that file as if it had been given.
  "4.2.9": ({ kubelet: { serverTLSBootstrap, tlsCertFile } }) =>
    serverTLSBootstrap || ![undefined, "/var/lib/kubelet/pki/kubelet.crt"].includes(tlsCertFile),
  "4.2.10": ({ kubelet }) => kubelet.rotateCertificates === true,
  "4.2.11": ({ kubelet }) => kubelet.featureGates?.RotateKubeletServerCertificate !== false,
  "4.2.12": ({ kubelet }) => strong(kubelet.tlsCipherSuites),
  "4.2.13": ({ kubelet }) => (kubelet.podPidsLimit ?? 0) > 0,
  "4.2.14": (node) =>
    node.kubelet.seccompDefault === true ||
    flagsOf(node, "kubelet").some((flags) => flags["seccomp-default"] === "true"),
  "4.3.1": (node) => facts(node, "metrics").every(([, , , address]) => address === "127.0.0.1:10249"),
};

export function parseNode(name: string, surveyed: string, configz: string): Node {
  const facts = surveyed.split("\n").map((line) => line.trim().split(/\s+/));
  return { name, facts, kubelet: JSON.parse(configz).kubeletconfig };
}

async function inspect(name: string): Promise<Node> {
  const configz = `/api/v1/nodes/${name}/proxy/configz`;
  return parseNode(name, ...(await Promise.all([onNode(name, survey), kubectl("get", "--raw", configz)])));
}

/** A control plane has a kubelet too, so section 4 must hold on both. */
export function judge(controlPlane: Node, worker: Node): CisResult[] {
  const on = (nodes: Node[], checks: Record<string, Check>) =>
    Object.entries(checks).map(([item, holds]) => ({
      item,
      failsOn: nodes.filter((node) => !holds(node)).map(({ name }) => name),
    }));
  return [...on([controlPlane], controlPlaneChecks), ...on([controlPlane, worker], nodeChecks)];
}

/** Fails on an item that the page should list and does not, and on one that it lists needlessly. */
export function assertDocumented(results: CisResult[]): void {
  const page = readFileSync(join(__dirname, "../../../docs/security.md"), "utf8");
  const table = page.split(/^#+ /m).find((section) => section.startsWith("Exceptions\n")) ?? "";
  const listed = [...table.matchAll(/^\| ([\d., ]+)\|/gm)].flatMap(([, cell]) => cell.match(/[\d.]+/g));
  const failing = results.filter(({ failsOn }) => failsOn.length > 0);
  const problems = [
    ...failing
      .filter(({ item }) => !listed.includes(item))
      .map(({ item, failsOn }) => `${item} fails on ${failsOn.join(" and ")}, and is not listed`),
    ...listed.filter((item) => !failing.some((one) => one.item === item)).map((item) => `${item} is listed needlessly`),
  ];
  assert.ok(problems.length === 0, `The exceptions in docs/security.md are out of date:\n${problems.join("\n")}`);
}

export async function assertCis(controlPlane: string, worker: string): Promise<void> {
  assertDocumented(judge(...(await Promise.all([inspect(controlPlane), inspect(worker)]))));
}
