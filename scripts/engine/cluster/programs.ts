// Runs a program of the stack's on every control plane, so that none has to move when one dies.
import { bundleMount, bundlePath, bundleVolume } from "../../../components/model/host";
import { controlPlaneRole } from "../../../components/model/machines";
import type { Surroundings } from "../../../components/model/step-inputs";
import { reason, Refusal } from "../../remote/errors";
import { type Kubernetes, systemPath } from "../../remote/kubernetes";
import type { Reader } from "../../remote/replies";
import { waitFor } from "../../remote/retry";
import { digestOf } from "../ledger-entry";
import { faultOf, isReadyPod, type Pod } from "./pods";

export interface Program {
  image: string;
  /** Without it, the image's own. */
  command?: string[];
  args: string[];
  env?: Record<string, string>;
  /** By name, in `filesFolder`. */
  files?: Record<string, string>;
  /** Whether it reads them again by itself, so that a change need not restart it. */
  reloadsFiles?: boolean;
  health?: { port: number; path: string };
  rules: object[];
  /** Its rights in kube-system alone. */
  ownRules?: object[];
}

export const filesFolder = "/etc/kubeadm-aws";

const words = (text: string): string[] => text.split(" ");

export function allow(verbs: string, group: string, resources: string, resourceNames?: string[]): object {
  return { verbs: words(verbs), apiGroups: [group], resources: words(resources), resourceNames };
}

export const watch = "get list watch";

const rbac = "rbac.authorization.k8s.io";
const digestAnnotation = "kubeadm-aws/settings";
const startSeconds = 300;

/** Each program has one object in each, under its name. */
const collections = {
  account: `${systemPath}/serviceaccounts`,
  files: `${systemPath}/secrets`,
  clusterRole: `/apis/${rbac}/v1/clusterroles`,
  clusterBinding: `/apis/${rbac}/v1/clusterrolebindings`,
  role: `/apis/${rbac}/v1/namespaces/kube-system/roles`,
  binding: `/apis/${rbac}/v1/namespaces/kube-system/rolebindings`,
  daemonSet: "/apis/apps/v1/namespaces/kube-system/daemonsets",
};

export const fullName = (program: string): string => `kubeadm-aws-${program}`;
export const pathsOf = (programs: readonly string[]): string[] =>
  programs.flatMap((name) => Object.values(collections).map((at) => `${at}/${fullName(name)}`));

const settingsDigest = (program: Program, around: Surroundings): string =>
  digestOf([{ ...program, files: program.reloadsFiles ? undefined : program.files }, around]);

function podOf(name: string, { image, command, args, env = {}, health }: Program, around: Surroundings): object {
  const own = (name: string, fieldPath: string): object => ({ name, valueFrom: { fieldRef: { fieldPath } } });
  // Node's fetch follows neither by itself.
  const ofNode = {
    ...(around.env && { NODE_USE_ENV_PROXY: "1" }),
    ...(around.privateCas && { NODE_EXTRA_CA_CERTS: bundlePath }),
  };
  const settings = { ...env, ...around.env, ...ofNode, AWS_REGION: around.region, KUBERNETES_SERVICE_PORT: "6443" };
  const container = {
    ...{ name: "main", image, command, args },
    env: [
      // Its own machine's API server, which needs no other control plane and no kube-proxy.
      own("KUBERNETES_SERVICE_HOST", "status.hostIP"),
      own("NODE_NAME", "spec.nodeName"),
      ...Object.entries(settings).map(([name, value]) => ({ name, value })),
    ],
    readinessProbe: health && { httpGet: { host: "127.0.0.1", ...health }, periodSeconds: 3, timeoutSeconds: 5 },
    securityContext: { allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: { drop: ["ALL"] } },
    volumeMounts: [
      { name: "files", mountPath: filesFolder, readOnly: true },
      ...(around.privateCas ? [bundleMount] : []),
    ],
  };
  return {
    serviceAccountName: name,
    // Only the host's network reaches instance metadata, where the role's credentials are.
    hostNetwork: true,
    nodeSelector: { [controlPlaneRole]: "" },
    tolerations: [{ operator: "Exists" }],
    priorityClassName: "system-cluster-critical",
    securityContext: { runAsNonRoot: true, runAsUser: 65532, seccompProfile: { type: "RuntimeDefault" } },
    containers: [container],
    volumes: [{ name: "files", secret: { secretName: name } }, ...(around.privateCas ? [bundleVolume] : [])],
  };
}

function objectsOf(name: string, program: Program, around: Surroundings): Record<keyof typeof collections, object> {
  const labels = { "k8s-app": name };
  const binding = (kind: string): object => ({
    roleRef: { apiGroup: rbac, kind, name },
    subjects: [{ kind: "ServiceAccount", namespace: "kube-system", name }],
  });
  const metadata = { labels, annotations: { [digestAnnotation]: settingsDigest(program, around) } };
  return {
    account: {},
    files: { stringData: program.files ?? {} },
    clusterRole: { rules: program.rules },
    clusterBinding: binding("ClusterRole"),
    role: { rules: program.ownRules ?? [] },
    binding: binding("Role"),
    daemonSet: {
      spec: {
        selector: { matchLabels: labels },
        // The autoscaler passes its health check before it has asked AWS anything.
        minReadySeconds: 10,
        // A dead control plane's pod would otherwise hold up every change.
        updateStrategy: { rollingUpdate: { maxUnavailable: "100%" } },
        template: { metadata, spec: podOf(name, program, around) },
      },
    },
  };
}

/** Returns once each runs with these settings on some control plane. */
export async function installPrograms(
  api: Kubernetes,
  wanted: Record<string, Program>,
  around: Surroundings,
): Promise<void> {
  const programs = Object.entries(wanted).map(([name, program]) => [fullName(name), program] as const);
  for (const [name, program] of programs) {
    const objects: Record<string, object> = objectsOf(name, program, around);
    for (const [kind, collection] of Object.entries(collections)) await api.put(collection, name, objects[kind] ?? {});
  }
  const check = async (): Promise<void> => {
    for (const [name, program] of programs) {
      const all = await api.list<Pod>(`${systemPath}/pods`, { labelSelector: `k8s-app=${name}` });
      const pods = all.filter(
        ({ metadata }) => metadata.annotations?.[digestAnnotation] === settingsDigest(program, around),
      );
      const set = await api.get<{ status?: { numberAvailable?: number } }>(`${collections.daemonSet}/${name}`);
      if (!pods.some(isReadyPod) || !set?.status?.numberAvailable)
        throw new Error(`${name}: ${pods.map(faultOf).find(Boolean) ?? "not ready"}`);
    }
  };
  await waitFor(api.clock, (why) => `waiting for ${why}`, startSeconds, check).catch((error: unknown) => {
    throw new Refusal(`A program of the stack's does not run. Look at its pods in kube-system. ${reason(error)}`);
  });
}

export async function removePrograms(api: Kubernetes, names: readonly string[]): Promise<void> {
  for (const path of pathsOf(names).toReversed()) await api.delete(path);
}

export async function idlePrograms(read: Reader, names: readonly string[]): Promise<string[]> {
  const idle = names.map(fullName).map(async (name) => {
    const pods = await read<{ items: Pod[] }>(`${systemPath}/pods?labelSelector=k8s-app%3D${name}`);
    return pods?.items.some(isReadyPod) ? [] : [name];
  });
  return (await Promise.all(idle)).flat();
}
