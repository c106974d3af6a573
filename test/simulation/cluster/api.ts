// As much of the Kubernetes API as the steps use.
import { enforcerName } from "../../../components/model/network-policy";
import { installDaemon } from "./network";
import { keyOf, ledgerKey, merged, type Store } from "./store";

const route = /^\/apis?\/(?:[^/]+\/)?v1\/(?:namespaces\/([^/]+)\/)?([^/]+)(?:\/([^/]+))?(?:\/(.+))?$/;

const failure = (status: number, message: string) => ({ status, body: { message } });

export const conditionOf = (node, type: string) => node?.status.conditions.find((each) => each.type === type)?.status;

export const isReady = (node): boolean => conditionOf(node, "Ready") === "True";

/** Whether a webhook that never answers stops this write. Its match condition lets the system's own writes past. */
export function webhookRefuses(store: Store): boolean {
  return store.list("validatingwebhookconfigurations").some(({ webhooks }) => !webhooks[0].matchConditions);
}

/** The stack's admission policy. */
export function admitsNode(store: Store, name: string): boolean {
  const listed = store.get("configmaps", ledgerKey)?.data ?? {};
  const enforced = store.get("validatingadmissionpolicybindings", "kubeadm-aws-nodes");
  return !enforced || Object.keys(listed).length === 0 || name in listed;
}

function hasLabel(term: string) {
  if (term.startsWith("!")) return (object) => !hasLabel(term.slice(1))(object);
  const [key, text] = term.split(/=| in /);
  const values = text?.split(/[(),]/);
  return ({ metadata: { labels } }) => (values ? values.includes(labels?.[key]) : labels?.[key] !== undefined);
}

function hasField(term: string) {
  const [path, value] = term.split("=");
  const fields = path.split(".");
  return (object) => fields.reduce((part, field) => part?.[field], object) === value;
}

const termsOf = (query: URLSearchParams, name: string) => query.get(name)?.split(/,(?![^(]*\))/) ?? [];

const selectors = new Map();

/** The tests that a listed object must pass. */
function selectorsOf(search = "") {
  if (!selectors.has(search)) {
    const query = new URLSearchParams(search);
    const [labels, fields] = [termsOf(query, "labelSelector"), termsOf(query, "fieldSelector")];
    selectors.set(search, [...labels.map(hasLabel), ...fields.map(hasField)]);
  }
  return selectors.get(search);
}

/** A pod that is on a Node stays until its kubelet has stopped it. */
function endPod(store: Store, pod) {
  if (!pod.spec.nodeName) return store.delete("pods", keyOf(pod));
  store.put("pods", keyOf(pod), { metadata: { deletionTimestamp: "now" } });
}

/** Every budget here allows one unavailable pod, and any unhealthy one to go. */
function evict(store: Store, pod, { deleteOptions }) {
  if (deleteOptions.preconditions.uid !== pod.metadata.uid) return failure(409, "Precondition failed");
  const healthy = ({ metadata, spec }) => !metadata.deletionTimestamp && isReady(store.get("nodes", spec.nodeName));
  for (const { spec } of store.list("poddisruptionbudgets")) {
    const covers = ({ metadata }) =>
      Object.entries(spec.selector.matchLabels).every(([k, v]) => metadata.labels[k] === v);
    if (covers(pod) && healthy(pod) && store.list("pods").filter(covers).filter(healthy).length < 2) {
      return failure(429, "Cannot evict pod as it would violate the pod's disruption budget.");
    }
  }
  endPod(store, pod);
  return { status: 201, body: {} };
}

function create(store: Store, kind: string, key: string, { stringData, ...object }) {
  if (store.get(kind, key)) return failure(409, "already exists");
  if (kind === "pods") return { status: 201, body: store.put(kind, key, { ...object, status: { phase: "Pending" } }) };
  if (kind === "daemonsets" && object.metadata.name === enforcerName)
    installDaemon(store, object.metadata.name, "only");
  if (kind === "services")
    return { status: 201, body: store.put(kind, key, merged(object, { spec: { clusterIP: key } })) };
  const encoded = Object.entries<string>(stringData ?? {}).map(([name, text]) => [name, btoa(text)]);
  return {
    status: 201,
    body: store.put(kind, key, stringData ? { ...object, data: Object.fromEntries(encoded) } : object),
  };
}

/** `computed` gives the objects that change too often to be stored. */
export function answer(store: Store, method: string, url: string, body?, computed = {}) {
  if (url === "/version" || url.startsWith("/readyz")) return { status: 200, body: {} };
  const [path, search] = url.split("?");
  const [, namespace, kind, name = body?.metadata?.name, part] = route.exec(path) ?? [];
  const key = namespace ? `${namespace}/${name}` : name;
  if (!name) {
    const tests = selectorsOf(search);
    const all = computed[kind]?.(store) ?? store.list(kind);
    const items = all.filter(
      (each) => (!namespace || each.metadata.namespace === namespace) && tests.every((test) => test(each)),
    );
    return { status: 200, body: { items } };
  }
  const object = computed[kind]?.(store)[0] ?? store.get(kind, key);
  if (!object && (method !== "POST" || part)) return failure(404, `${kind} "${name}" not found`);
  if (method === "GET") return { status: 200, body: object };
  if (!kind.endsWith("webhookconfigurations") && webhookRefuses(store)) return failure(500, "failed calling webhook");
  if (method === "POST" && store.get("resourcequotas", `${namespace}/${kind}`)) return failure(403, "exceeded quota");
  if (part === "eviction") return evict(store, object, body);
  if (method === "POST") return create(store, kind, key, body);
  if (method === "PATCH") {
    const { resourceVersion = object.metadata.resourceVersion } = body.metadata ?? {};
    if (resourceVersion !== object.metadata.resourceVersion) return failure(409, "the object has been modified");
    return { status: 200, body: store.put(kind, key, body) };
  }
  if (kind === "pods" && search !== "gracePeriodSeconds=0") endPod(store, object);
  else store.delete(kind, key);
  return { status: 200, body: object };
}
