// Tells the webhook each ServiceAccount's role. A pod gets that only when it is created, so this also restarts the
// workloads whose pods would be left with a role that no longer works.
import { addonAccounts, stsAudience } from "../../../components/model/issuer";
import type { PodIdentitySetup } from "../../../components/model/step-inputs";
import { type Kubernetes, type Metadata, systemPath } from "../../remote/kubernetes";
import { say } from "../../remote/log";
import { type Pod, restartWorkload } from "../cluster/pods";

/** The webhook reads no other. */
const rolesName = "pod-identity-webhook";
export const rolesPath = `${systemPath}/configmaps/${rolesName}`;

interface Stored {
  /** For the webhook: JSON, by `NAMESPACE/SERVICE_ACCOUNT`. */
  config?: string;
  issuer?: string;
  /** The ARNs whose holders have yet to be restarted, with spaces between them. */
  outdated?: string;
}

type Wanted = Pick<PodIdentitySetup, "roles" | "issuer">;

export async function putRoles(api: Kubernetes, { roles, issuer }: Wanted): Promise<void> {
  const stored = (await api.get<{ data?: Stored }>(rolesPath))?.data ?? {};
  const earlier = Object.entries(JSON.parse(stored.config ?? "{}") as Record<string, { RoleARN: string }>);
  // With another issuer, a role refuses the tokens that its pods have.
  const ended = earlier.filter(([account, { RoleARN }]) => stored.issuer !== issuer || roles[account] !== RoleARN);
  const outdated = [stored.outdated ?? "", ...ended.map(([, { RoleARN }]) => RoleARN)].join(" ").trim();
  const entries = Object.entries(roles).map(
    ([account, RoleARN]) => [account, { RoleARN, Audience: stsAudience, UseRegionalSTS: true }] as const,
  );
  const data: Stored = { config: JSON.stringify(Object.fromEntries(entries)), issuer, outdated };
  await api.put(`${systemPath}/configmaps`, rolesName, { data });
}

/** Comes when new pods get the roles of `putRoles`. The add-ons also lose the control planes' rights, once they have one. */
export async function restartOutdated(api: Kubernetes, roles: Wanted["roles"]): Promise<void> {
  const outdated = (await api.get<{ data?: Stored }>(rolesPath))?.data?.outdated?.split(" ").filter(Boolean) ?? [];
  const addons = Object.values<string>(addonAccounts).filter((account) => account in roles);
  const isOutdated = ({ metadata, spec }: Pod): boolean => {
    const held = spec.containers?.flatMap(({ env = [] }) => env).find(({ name }) => name === "AWS_ROLE_ARN")?.value;
    return held ? outdated.includes(held) : addons.includes(`${metadata.namespace}/${spec.serviceAccountName}`);
  };
  const pods = await api.list<Pod>(outdated.length > 0 ? "/api/v1/pods" : `${systemPath}/pods`);
  const running = pods.filter(
    ({ metadata, status }) => !metadata.deletionTimestamp && !/Succeeded|Failed/.test(status.phase ?? ""),
  );
  const restarted = new Set<string>();
  for (const { metadata } of running.filter(isOutdated)) {
    const path = await workloadOf(api, metadata);
    if (!path) say(`${metadata.namespace}/${metadata.name} has a role that no longer works. Create that pod anew.`);
    else if (!restarted.has(path)) {
      say(`restarting ${path.replace(/.*namespaces\//, "")}, whose role has changed`);
      await restartWorkload(api, path);
      restarted.add(path);
    }
  }
  if (outdated.length > 0) await api.patch(rolesPath, { data: { outdated: "" } });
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
