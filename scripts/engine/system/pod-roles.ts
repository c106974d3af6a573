// Tells the webhook each ServiceAccount's role. A pod gets that only when it is created, so this also restarts the
// workloads whose pods would be left with a role that no longer works.
import { addonAccounts, stsAudience } from "../../../components/model/issuer";
import type { PodIdentitySetup } from "../../../components/model/step-inputs";
import { type Kubernetes, type Metadata, systemPath } from "../../remote/kubernetes";
import { say } from "../../remote/log";
import { waitFor } from "../../remote/retry";
import { hasEnded, isReadyPod, type Pod, restartWorkload } from "../cluster/pods";

/** The webhook reads no other. */
const rolesName = "pod-identity-webhook";
export const rolesPath = `${systemPath}/configmaps/${rolesName}`;

interface Stored {
  /** For the webhook: JSON, by `NAMESPACE/SERVICE_ACCOUNT`. */
  config?: string;
  issuer?: string;
  /** Whose pods have yet to be restarted, with spaces between: roles' ARNs, and the accounts of add-ons that had none. */
  outdated?: string;
}

type Wanted = Pick<PodIdentitySetup, "roles" | "issuer">;

const addons = Object.values<string>(addonAccounts);
const startSeconds = 300;

export async function putRoles(api: Kubernetes, { roles, issuer }: Wanted): Promise<void> {
  const stored = await readStored(api);
  const earlier = JSON.parse(stored.config ?? "{}") as Record<string, { RoleARN: string }>;
  // With another issuer, a role refuses the tokens that its pods have.
  const ended = Object.entries(earlier).flatMap(([account, { RoleARN }]) =>
    stored.issuer !== issuer || roles[account] !== RoleARN ? RoleARN : [],
  );
  // The control planes' role is about to lose their rights.
  const moved = addons.filter((account) => account in roles && !(account in earlier));
  const outdated = [stored.outdated ?? "", ...ended, ...moved].join(" ").trim();
  const entries = Object.entries(roles).map(
    ([account, RoleARN]) => [account, { RoleARN, Audience: stsAudience, UseRegionalSTS: true }] as const,
  );
  const data: Stored = { config: JSON.stringify(Object.fromEntries(entries)), issuer, outdated };
  await api.put(`${systemPath}/configmaps`, rolesName, { data });
}

async function readStored(api: Kubernetes): Promise<Stored> {
  return (await api.get<{ data?: Stored }>(rolesPath))?.data ?? {};
}

const accountOf = ({ metadata, spec }: Pod): string => `${metadata.namespace}/${spec.serviceAccountName}`;

const roleOf = ({ spec }: Pod): string | undefined =>
  spec.containers?.flatMap(({ env = [] }) => env).find(({ name }) => name === "AWS_ROLE_ARN")?.value;

const runs = (pod: Pod): boolean => !pod.metadata.deletionTimestamp && !hasEnded(pod);

/** Comes once new pods get the roles of `putRoles`. */
export async function restartOutdated(api: Kubernetes, roles: Wanted["roles"]): Promise<void> {
  const outdated = (await readStored(api)).outdated?.split(" ").filter(Boolean) ?? [];
  if (outdated.length === 0) return;
  const pods = (await api.list<Pod>("/api/v1/pods")).filter(runs);
  const old = pods.filter((pod) => outdated.includes(roleOf(pod) ?? accountOf(pod)));
  const restarted = new Set<string>();
  for (const { metadata } of old) {
    const path = await workloadOf(api, metadata);
    if (!path) say(`${metadata.namespace}/${metadata.name} has a role that no longer works. Create that pod anew.`);
    else if (!restarted.has(path)) {
      say(`restarting ${path.replace(/.*namespaces\//, "")}, whose role has changed`);
      await restartWorkload(api, path);
      restarted.add(path);
    }
  }
  const installed = addons.filter((account) => account in roles && pods.some((pod) => accountOf(pod) === account));
  for (const account of installed) await awaitAddon(api, account, old);
  await api.patch(rolesPath, { data: { outdated: "" } });
}

/** A failure here keeps Pulumi from deleting the rights that it has had. */
async function awaitAddon(api: Kubernetes, account: string, old: Pod[]): Promise<void> {
  const isNew = (pod: Pod): boolean => !old.some(({ metadata }) => metadata.uid === pod.metadata.uid);
  const check = async (): Promise<void> => {
    const pods = await api.list<Pod>(`${systemPath}/pods`);
    if (pods.some((pod) => accountOf(pod) === account && isNew(pod) && isReadyPod(pod))) return;
    const fix = "Read their logs, and let them reach STS. Or turn off podIdentity or that add-on.";
    throw new Error(`No pod of ${account} becomes ready with its new role. ${fix}`);
  };
  await waitFor(api.clock, `waiting for ${account} to work with its new role`, startSeconds, check);
}

/** The path of its Deployment, StatefulSet or DaemonSet. */
async function workloadOf(api: Kubernetes, { namespace, ownerReferences }: Metadata): Promise<string | undefined> {
  const { kind = "", name } = ownerReferences?.find(({ controller }) => controller) ?? {};
  const path = `/apis/apps/v1/namespaces/${namespace}/${kind.toLowerCase()}s/${name}`;
  if (!["ReplicaSet", "Deployment", "StatefulSet", "DaemonSet"].includes(kind)) return undefined;
  // Another program's kind may have the same name.
  const owner = await api.get<{ metadata: Metadata }>(path);
  return owner && (kind === "ReplicaSet" ? workloadOf(api, owner.metadata) : path);
}
