// Objects of the stack's that must follow the settings after a restore too, or that Helm cannot change.
import { isDeepStrictEqual } from "node:util";
import { storageClass } from "../../../components/model/aws-addons-values";
import type { Kubernetes, Metadata } from "../../remote/kubernetes";

const rbac = "rbac.authorization.k8s.io";
const [bindings, admins] = [`/apis/${rbac}/v1/clusterrolebindings`, "kubeadm-aws-admins"];
const classes = "/apis/storage.k8s.io/v1/storageclasses";

export async function readAdmins(api: Kubernetes): Promise<string[]> {
  const binding = await api.get<{ subjects?: { name: string }[] }>(`${bindings}/${admins}`);
  return binding?.subjects?.map(({ name }) => name) ?? [];
}

export async function bindAdmins(api: Kubernetes, groups: string[]): Promise<void> {
  if (groups.length === 0) return api.delete(`${bindings}/${admins}`);
  await api.put(bindings, admins, {
    roleRef: { apiGroup: rbac, kind: "ClusterRole", name: "cluster-admin" },
    subjects: groups.map((name) => ({ apiGroup: rbac, kind: "Group", name })),
  });
}

export interface StorageClass {
  metadata: Metadata;
  parameters?: Record<string, string>;
}

/** The EBS driver's, if it has other parameters. */
export async function outdatedClass(api: Kubernetes, wanted?: object): Promise<StorageClass | undefined> {
  const found = wanted && (await api.get<StorageClass>(`${classes}/${storageClass.name}`));
  const own = found?.metadata.annotations?.["meta.helm.sh/release-name"] === "aws-ebs-csi-driver";
  return own && !isDeepStrictEqual(found.parameters, wanted) ? found : undefined;
}

/** Kubernetes refuses a change of parameters. Volumes and claims that exist do not notice that their class is new. */
export async function replaceClass(api: Kubernetes, old: StorageClass, parameters?: object): Promise<void> {
  const { name, labels, annotations } = old.metadata;
  await api.delete(`${classes}/${name}`);
  await api.create(classes, { ...old, metadata: { name, labels, annotations }, parameters });
}
