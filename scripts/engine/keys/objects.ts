// What the cluster's own data says of its keys, once every control plane has the present ones.
import { z } from "zod";
import { keyIdOf } from "../../../components/model/issuer";
import { bundleOf, type Keyring } from "../../../components/model/kubeadm/keyring";
import { discoveryKubeconfig } from "../../../components/model/kubeadm/kubeconfig";
import { fromJson } from "../../../components/model/tidy";
import { all, Refusal } from "../../remote/errors";
import { type Kubernetes, type Metadata, systemPath } from "../../remote/kubernetes";
import { say } from "../../remote/log";
import { complaint } from "../../remote/replies";

interface Secret {
  metadata: Metadata;
  type?: string;
  data?: Record<string, string>;
}

/** A Secret can hold a megabyte, and a call has ten seconds. */
const pageSize = 25;

export async function publishKeys(api: Kubernetes, ring: Keyring, internalHost: string): Promise<void> {
  const ca = bundleOf(ring, "ca");
  // A joining machine takes the CAs from here.
  await api.put("/api/v1/namespaces/kube-public/configmaps", "cluster-info", {
    data: { kubeconfig: discoveryKubeconfig(internalHost, ca) },
  });
  // The API servers only ever add to these, and metrics-server and the like accept whatever is in them.
  await api.put(`${systemPath}/configmaps`, "extension-apiserver-authentication", {
    data: { "client-ca-file": ca, "requestheader-client-ca-file": bundleOf(ring, "frontProxyCa") },
  });
  say("encrypting every Secret with the present key");
  let next: string | undefined = "";
  while (next !== undefined) next = await rewritePage(api, ring, next);
}

/** Gives where the next page starts. */
async function rewritePage(api: Kubernetes, ring: Keyring, from: string): Promise<string | undefined> {
  const query = new URLSearchParams({ limit: String(pageSize), continue: from }).toString();
  const reply = await api.request("GET", `/api/v1/secrets?${query}`);
  const { items = [], metadata } = reply.body as { items?: Secret[]; metadata?: { continue?: string } };
  // After five minutes the list has expired, and the answer says where to go on in a newer one.
  if (reply.status !== 200 && !(reply.status === 410 && metadata?.continue))
    throw new Error(`The Secrets cannot be listed: ${complaint(reply)}`);
  await all(items.map((secret) => rewrite(api, ring, secret)));
  return metadata?.continue || undefined;
}

/** The API server stores a Secret anew even for an empty patch, if it was encrypted with another key. */
async function rewrite(api: Kubernetes, ring: Keyring, secret: Secret): Promise<void> {
  const { namespace, name } = secret.metadata;
  const shutOut = holdsOldToken(secret, ring);
  if (shutOut) say(`${namespace}/${name}: its token is shut out, so Kubernetes puts a new one in`);
  const patch = shutOut ? { data: { token: null } } : {};
  const reply = await api.request("PATCH", `/api/v1/namespaces/${namespace}/secrets/${name}`, patch);
  if (reply.status === 200 || reply.status === 404) return;
  const fix = "Have whatever refuses it let the update through, and run `pulumi up` again.";
  throw new Refusal(`The Secret ${namespace}/${name} cannot be encrypted anew: ${complaint(reply)}. ${fix}`);
}

function holdsOldToken({ type, data }: Secret, { trusted }: Keyring): boolean {
  if (type !== "kubernetes.io/service-account-token" || !data?.token) return false;
  const [header = ""] = atob(data.token).split(".");
  const signed = z.object({ kid: z.string() }).safeParse(fromJson(Buffer.from(header, "base64url").toString()));
  return trusted.every(({ keys }) => keyIdOf(keys.serviceAccounts.public) !== signed.data?.kid);
}
