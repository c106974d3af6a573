// Lets repairs past users' admission webhooks that do not answer. One that runs on a dead worker would otherwise refuse
// the very writes that replace that worker. The bypass is a match condition, which `retire` takes out again.
import { adminUser } from "../../../components/model/step-inputs";
import { reason } from "../../remote/errors";
import type { Kubernetes, Metadata } from "../../remote/kubernetes";
import { say } from "../../remote/log";
import type { Reader } from "../../remote/replies";
import { retry, waitFor } from "../../remote/retry";
import type { ClusterConnection } from "../connection";
import { hasPodNetwork, type KubeNode, nodePath } from "./node-status";

export interface Webhook {
  name: string;
  clientConfig: { url?: string; caBundle?: string; service?: { namespace: string; name: string; port: number } };
  matchConditions?: { name: string; expression: string }[];
}

interface Configuration {
  metadata: Metadata;
  webhooks?: Webhook[];
}

// No webhook is ever asked about these.
const collections = ["mutating", "validating"].map(
  (kind) => `/apis/admissionregistration.k8s.io/v1/${kind}webhookconfigurations`,
);

const user = "request.userInfo.username";
const systemUser =
  `${user} in ['${adminUser}', 'kubernetes-admin', 'kubernetes-super-admin'] || ` +
  `${user}.matches('^system:(node:|bootstrap:|kube-|apiserver$|serviceaccount:kube-(system|flannel):)')`;
const systemObject =
  "!has(request.namespace) || request.namespace in ['', 'kube-system', 'kube-public', 'kube-node-lease', 'kube-flannel']";
// A restore deletes Helm's history, and a drain ends pods, wherever they are.
const cleanUp =
  `(${user} == '${adminUser}' || ${user}.startsWith('system:node:')) && ` +
  "(request.operation == 'DELETE' || has(request.subResource) && request.subResource == 'eviction')";

/** Everyone else, and every user's object, is still judged by the webhook or refused for want of it. */
const bypass = { name: "kubeadm-aws-repair", expression: `!((${systemUser}) && (${systemObject}) || ${cleanUp})` };

const watchSeconds = 10;
const returnSeconds = 120;

const isBypassed = ({ matchConditions = [] }: Webhook): boolean => matchConditions.some((c) => c.name === bypass.name);

export function withBypass(webhook: Webhook, wanted: boolean): Webhook {
  const own = webhook.matchConditions?.filter(({ name }) => name !== bypass.name) ?? [];
  const conditions = wanted ? [...own, bypass] : own;
  return { ...webhook, matchConditions: conditions.length > 0 ? conditions : undefined };
}

async function listWebhooks(read: Reader): Promise<Webhook[]> {
  const lists = await Promise.all(collections.map((path) => read<{ items: Configuration[] }>(path)));
  return lists.flatMap((list) => list?.items ?? []).flatMap(({ webhooks = [] }) => webhooks);
}

export async function bypassedWebhooks(read: Reader): Promise<string[]> {
  return (await listWebhooks(read)).filter(isBypassed).map(({ name }) => name);
}

/** Gives each webhook the bypass, or takes it away, as `wanted` says. */
export async function setBypass(api: Kubernetes, wanted: (webhook: Webhook) => Promise<boolean>): Promise<void> {
  const align = async (collection: string, { metadata, webhooks = [] }: Configuration): Promise<void> => {
    // The stack's own lets repairs past by itself, and a bypass would start pods without their roles.
    if (metadata.name.startsWith("kubeadm-aws-")) return;
    const next = await Promise.all(webhooks.map(async (webhook) => withBypass(webhook, await wanted(webhook))));
    const changed = next.filter((webhook, index) => isBypassed(webhook) !== webhooks.map(isBypassed)[index]);
    if (changed.length === 0) return;
    // A list is replaced as a whole, so it must not have changed since it was read.
    const patch = { metadata: { resourceVersion: metadata.resourceVersion }, webhooks: next };
    await api.patch(`${collection}/${metadata.name}`, patch);
    for (const each of changed)
      say(`the webhook ${each.name} is ${isBypassed(each) ? "bypassed for repairs" : "back"}`);
  };
  await retry(api.clock, 60, () =>
    Promise.all(
      collections.map(async (path) => Promise.all((await api.list<Configuration>(path)).map((c) => align(path, c)))),
    ),
  );
}

/** From a control plane, at the address and under the name that an API server uses. */
async function answers(
  { api, jumpHost }: ClusterConnection,
  { clientConfig: { url, service, caBundle = "" } }: Webhook,
): Promise<boolean> {
  const { hostname, port } = new URL(url ?? `https://${service?.name}.${service?.namespace}.svc:${service?.port}`);
  const path = service && `/api/v1/namespaces/${service.namespace}/services/${service.name}`;
  const spec = path ? (await api.get<{ spec: Record<string, string> }>(path))?.spec : undefined;
  const target = path ? (spec?.externalName ?? spec?.clusterIP) : hostname;
  if (!target) return false;
  const credentials = { ca: atob(caBundle), cert: "", key: "" };
  const server = { address: target, name: hostname, port: Number(port || 443), credentials };
  return jumpHost.call(server, "GET", "/").then(
    () => true,
    () => false,
  );
}

/** A new control plane's API server reaches no pod until flannel runs there, and that takes writes. */
async function controlPlaneIsNew({ api, access }: ClusterConnection): Promise<boolean> {
  const nodes = await Promise.all(access.controlPlanes.map(({ name }) => api.get<KubeNode>(nodePath(name))));
  return !nodes.every(hasPodNetwork);
}

function bypassSilent(cluster: ClusterConnection): Promise<void> {
  let all: Promise<boolean> | undefined;
  return setBypass(
    cluster.api,
    async (webhook) => (await (all ??= controlPlaneIsNew(cluster))) || !(await answers(cluster, webhook)),
  );
}

/** Keeps looking while `work` runs, since a drain can take a webhook's last pod. */
export async function despiteWebhooks<Result>(
  cluster: ClusterConnection,
  work: () => Promise<Result>,
): Promise<Result> {
  await bypassSilent(cluster);
  let round: Promise<unknown> | undefined;
  const again = (): Promise<unknown> =>
    bypassSilent(cluster)
      .catch((error: unknown) => say(`The webhooks were not checked: ${reason(error)}`))
      .finally(() => (round = undefined));
  const stop = cluster.clock.every(watchSeconds, () => void (round ??= again()));
  const result = await work().finally(stop);
  await round;
  return result;
}

/** With `podsMoved`, first gives their pods time to start again, since the Helm releases come next. */
export async function endBypass(cluster: ClusterConnection, podsMoved: boolean): Promise<void> {
  const silent = async (): Promise<void> => {
    for (const webhook of await listWebhooks(cluster.api.read)) {
      if (!(await answers(cluster, webhook))) throw new Error(`the webhook ${webhook.name} does not answer`);
    }
  };
  if (podsMoved)
    await waitFor(cluster.clock, (why) => why, returnSeconds, silent).catch((error: unknown) => say(reason(error)));
  await setBypass(cluster.api, () => Promise.resolve(false));
}
