// The objects that the steps keep in the cluster beside the ledger. Each step puts back what was pruned or edited.
import { basename } from "node:path";
import { slotLabel } from "../../../components/model/kubeadm/node-configuration";
import { guardUser } from "../../../components/model/step-inputs";
import { isMap } from "../../../components/model/tidy";
import type { Kubernetes } from "../../remote/kubernetes";
import type { Reader } from "../../remote/replies";
import { ledgerName as name } from "../ledger";
import { dnsBudget, needsDnsBudget } from "./dns";

const rbac = "rbac.authorization.k8s.io";
const admission = "/apis/admissionregistration.k8s.io/v1";

const grantToGuards = (kind: string): object => ({
  roleRef: { apiGroup: rbac, kind, name },
  subjects: [{ apiGroup: rbac, kind: "User", name: guardUser }],
});

/** By collection. All have the ledger's name. */
const objects: Record<string, object> = {
  [`/apis/${rbac}/v1/namespaces/kube-system/roles`]: {
    rules: [{ apiGroups: [""], resources: ["configmaps"], resourceNames: [name], verbs: ["get"] }],
  },
  [`/apis/${rbac}/v1/namespaces/kube-system/rolebindings`]: grantToGuards("Role"),
  [`/apis/${rbac}/v1/clusterroles`]: {
    rules: [
      { apiGroups: [""], resources: ["nodes"], verbs: ["get", "list"] },
      { apiGroups: ["discovery.k8s.io"], resources: ["endpointslices"], resourceNames: ["kubernetes"], verbs: ["get"] },
    ],
  },
  [`/apis/${rbac}/v1/clusterrolebindings`]: grantToGuards("ClusterRole"),
  // A kubelet registers its Node again when it restarts. Between `retire` and the deletion of its machine, that would
  // leave a Node that nothing removes. With no ledger, or an empty one, every Node is admitted.
  [`${admission}/validatingadmissionpolicies`]: {
    spec: {
      failurePolicy: "Ignore",
      paramKind: { apiVersion: "v1", kind: "ConfigMap" },
      matchConstraints: {
        resourceRules: [{ apiGroups: [""], apiVersions: ["v1"], operations: ["CREATE"], resources: ["nodes"] }],
        objectSelector: { matchExpressions: [{ key: slotLabel, operator: "Exists" }] },
      },
      validations: [{ expression: "object.metadata.name in params.data", message: "This machine has been retired." }],
    },
  },
  [`${admission}/validatingadmissionpolicybindings`]: {
    spec: {
      policyName: name,
      paramRef: { name, namespace: "kube-system", parameterNotFoundAction: "Allow" },
      validationActions: ["Deny"],
    },
  },
};

/** Whatever else the API server has filled in. */
function hasFields(stored: unknown, wanted: unknown): boolean {
  if (Array.isArray(wanted)) {
    const alike = Array.isArray(stored) && stored.length === wanted.length;
    return alike && wanted.every((item, index) => hasFields(stored[index], item));
  }
  if (!isMap(wanted)) return stored === wanted;
  return isMap(stored) && Object.entries(wanted).every(([key, value]) => hasFields(stored[key], value));
}

/** A sentence for each that is missing or was edited, CoreDNS's budget among them. */
export async function ownObjectDrift(read: Reader): Promise<string[]> {
  const wanted = Object.entries(objects).map(([collection, fields]) => ({ collection, name, fields }));
  if (await needsDnsBudget(read)) wanted.push(dnsBudget);
  const judge = async ({ collection, name, fields }: (typeof wanted)[number]): Promise<string[]> => {
    const stored = await read(`${collection}/${name}`);
    if (hasFields(stored, fields)) return [];
    return [`The stack's ${basename(collection)}/${name} ${stored ? "was edited" : "is missing"}.`];
  };
  return (await Promise.all(wanted.map(judge))).flat();
}

export async function putOwnObjects(api: Kubernetes): Promise<void> {
  await Promise.all(Object.entries(objects).map(([collection, object]) => api.put(collection, name, object)));
}
