// What scaling pools have in the cluster: their programs, and the Secret that their machines read before they join.
import { nodeSecret, setupKey } from "../../../components/model/kubeadm/self-join";
import type { RetireInput, ScalingPrograms } from "../../../components/model/step-inputs";
import { type Kubernetes, systemPath } from "../../remote/kubernetes";
import type { Reader } from "../../remote/replies";
import { allow, installPrograms, pathsOf, removePrograms } from "../cluster/programs";
import { programNames, programsOf } from "./programs";
import { storedPath } from "./stored";

const rbac = "rbac.authorization.k8s.io";
const secrets = `${systemPath}/secrets`;

/** By collection. They have the Secret's name. */
const rights = {
  [`/apis/${rbac}/v1/namespaces/kube-system/roles`]: { rules: [allow("get", "", "secrets", [nodeSecret])] },
  [`/apis/${rbac}/v1/namespaces/kube-system/rolebindings`]: {
    roleRef: { apiGroup: rbac, kind: "Role", name: nodeSecret },
    subjects: [{ apiGroup: rbac, kind: "Group", name: "system:nodes" }],
  },
};
const secretPaths = [secrets, ...Object.keys(rights)].map((collection) => `${collection}/${nodeSecret}`);

function dataOf({ registryFiles = {}, setups = {}, scaling }: RetireInput): Record<string, string> {
  const used = Object.entries(setups).filter(([pool]) => scaling.pools.some(({ name }) => name === pool));
  const parts = [
    ["registryFiles", registryFiles] as const,
    ...used.map(([, setup]) => [setupKey(setup), setup] as const),
  ];
  return Object.fromEntries(parts.map(([key, value]) => [key, Buffer.from(JSON.stringify(value)).toString("base64")]));
}

export async function installScaling(api: Kubernetes, input: RetireInput, programs: ScalingPrograms): Promise<void> {
  await api.put(secrets, nodeSecret, { data: dataOf(input) });
  for (const [collection, object] of Object.entries(rights)) await api.put(collection, nodeSecret, object);
  const { env, privateCas } = programs;
  const wanted = programsOf({ ...input.scaling, ...programs, ...input.software });
  await installPrograms(api, wanted, { region: input.scaling.region, env, privateCas });
}

/** Once no group is left that launches machines with them. */
export async function forgetOldSetups(api: Kubernetes, input: RetireInput): Promise<void> {
  const stored = await api.get<{ data?: object }>(`${secrets}/${nodeSecret}`);
  const old = Object.keys(stored?.data ?? {}).filter((key) => !(key in dataOf(input)));
  if (old.length > 0)
    await api.patch(`${secrets}/${nodeSecret}`, { data: Object.fromEntries(old.map((key) => [key, null])) });
}

export async function removeScaling(api: Kubernetes): Promise<void> {
  await removePrograms(api, programNames);
  for (const path of secretPaths) await api.delete(path);
  // Last, since it shows that there is something to remove.
  await api.delete(storedPath);
}

export async function scalingDrift(read: Reader): Promise<string[]> {
  const found = await Promise.all([storedPath, ...secretPaths, ...pathsOf(programNames)].map((path) => read(path)));
  return found.every(Boolean) ? [] : ["The programs that look after scaling pools are not installed in full."];
}
