// amazon-eks-pod-identity-webhook, which gives a new pod the token and the variables that AWS's SDKs look for.
import { localPorts } from "../../../components/model/local-ports";
import type { PodIdentitySetup } from "../../../components/model/step-inputs";
import type { Kubernetes } from "../../remote/kubernetes";
import type { Reader } from "../../remote/replies";
import {
  allow,
  filesFolder,
  fullName,
  installPrograms,
  pathsOf,
  type Program,
  removePrograms,
  watch,
} from "../cluster/programs";
import { putRoles, restartOutdated, rolesPath } from "./pod-roles";

const program = "pod-identity";
const { webhook: port, metrics: metricsPort } = localPorts.podIdentity;
const configurations = "/apis/admissionregistration.k8s.io/v1/mutatingwebhookconfigurations";
const webhookPath = `${configurations}/${fullName(program)}`;

/** What a node, and so the webhook itself, needs in order to work. None of these calls AWS by a role of its own. */
const isSystemPod = [
  "request.namespace == 'kube-flannel'",
  "!has(object.spec.serviceAccountName)",
  "request.namespace == 'kube-system' && object.spec.serviceAccountName.matches('^(kube-proxy|coredns|kubeadm-aws-.*)$')",
].join(" || ");

function programOf({ region, serving }: PodIdentitySetup): Program {
  return {
    image: "public.ecr.aws/eks/amazon-eks-pod-identity-webhook:v0.6.17",
    command: ["/webhook"],
    args: [
      ...["--in-cluster=false", `--tls-cert=${filesFolder}/tls.crt`, `--tls-key=${filesFolder}/tls.key`],
      ...[`--port=${port}`, `--metrics-port=${metricsPort}`, "--namespace=kube-system", "--watch-config-map"],
      ...[`--aws-default-region=${region}`, "--sts-regional-endpoint"],
      // Otherwise it passes over a pod whose ServiceAccount it has not heard of yet. This is longer than the API
      // server waits, so such a pod is refused, and never starts without its role.
      "--service-account-lookup-grace-period=15s",
    ],
    files: { "tls.crt": serving.cert, "tls.key": serving.key },
    reloadsFiles: true,
    health: { port: metricsPort, path: "/metrics" },
    rules: [allow(watch, "", "serviceaccounts")],
    ownRules: [allow(watch, "", "configmaps")],
  };
}

function webhookOf({ serving }: PodIdentitySetup): object {
  return {
    name: "pod-identity.kubeadm-aws.internal",
    // Each API server has its own beside it, so neither a dead machine nor the pod network can stand in the way.
    clientConfig: { url: `https://127.0.0.1:${port}/mutate`, caBundle: btoa(serving.ca) },
    rules: [{ operations: ["CREATE"], apiGroups: [""], apiVersions: ["v1"], resources: ["pods"] }],
    objectSelector: {
      matchExpressions: [{ key: "eks.amazonaws.com/skip-pod-identity-webhook", operator: "DoesNotExist" }],
    },
    matchConditions: [{ name: "not-the-system", expression: `!(${isSystemPod})` }],
    failurePolicy: "Fail",
    timeoutSeconds: 10,
    // For the containers that other webhooks add.
    reinvocationPolicy: "IfNeeded",
    sideEffects: "None",
    admissionReviewVersions: ["v1beta1"],
  };
}

export async function installPodIdentity(api: Kubernetes, setup: PodIdentitySetup): Promise<void> {
  await putRoles(api, setup);
  await installPrograms(api, { [program]: programOf(setup) }, { region: setup.region });
  await api.put(configurations, fullName(program), { webhooks: [webhookOf(setup)] });
  await restartOutdated(api, setup.roles);
}

export async function hasPodIdentity(read: Reader): Promise<boolean> {
  // Its ServiceAccount is made first, and goes last.
  return (await read(pathsOf([program])[0] ?? "")) !== undefined;
}

export async function removePodIdentity(api: Kubernetes): Promise<void> {
  await putRoles(api, { roles: {}, issuer: "" });
  await api.delete(webhookPath);
  await restartOutdated(api, {});
  await api.delete(rolesPath);
  await removePrograms(api, [program]);
}

export async function podIdentityDrift(read: Reader): Promise<string[]> {
  const found = await Promise.all([webhookPath, rolesPath, ...pathsOf([program])].map((path) => read(path)));
  return found.every(Boolean) ? [] : ["The webhook that gives pods their roles is not installed in full."];
}
