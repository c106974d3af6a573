// A kubelet registers its Node again when it restarts. Between `retire` and the deletion of its machine, that would
// leave a Node that nothing ever removes, so the API server admits the stack's Nodes only while the ledger lists them.
import { slotLabel } from "../../components/kubeadm/node-configuration";
import type { Kubernetes } from "../remote/kubernetes";

const api = "/apis/admissionregistration.k8s.io/v1";

/** With no ledger, or an empty one, every Node is admitted. */
export async function admitOnlyListedNodes(kubernetes: Kubernetes, ledger: string): Promise<void> {
  const metadata = { name: ledger };
  await kubernetes.create(`${api}/validatingadmissionpolicies`, {
    metadata,
    spec: {
      failurePolicy: "Ignore",
      paramKind: { apiVersion: "v1", kind: "ConfigMap" },
      matchConstraints: {
        resourceRules: [{ apiGroups: [""], apiVersions: ["v1"], operations: ["CREATE"], resources: ["nodes"] }],
        objectSelector: { matchExpressions: [{ key: slotLabel, operator: "Exists" }] },
      },
      validations: [{ expression: "object.metadata.name in params.data", message: "This machine has been retired." }],
    },
  });
  await kubernetes.create(`${api}/validatingadmissionpolicybindings`, {
    metadata,
    spec: {
      policyName: ledger,
      paramRef: { name: ledger, namespace: "kube-system", parameterNotFoundAction: "Allow" },
      validationActions: ["Deny"],
    },
  });
}
