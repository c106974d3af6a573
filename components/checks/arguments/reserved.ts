// Extra arguments that would undo what the stack sets, or what its steps rely on.
import { error, type Finding } from "../../model/findings";
import { itemsOf, type Program } from "../../model/kubeadm/arguments";
import type { Argument } from "./given";

const needed = "The cluster relies on its present value. Remove it.";
const use = (setting: string): string => `Use ${setting} instead.`;

type Harmful = (items: string[]) => boolean;

/** Without the test, every value is refused. */
type Taken = [names: RegExp, fix: string, harmful?: Harmful];

const has =
  (form: RegExp): Harmful =>
  (items) =>
    items.some((item) => form.test(item));
const lacks =
  (...wanted: string[]): Harmful =>
  (items) =>
    wanted.some((item) => !items.includes(item));
const off = has(/^(0|f|false)$/i);
const narrow = has(/^(?!(0\.0\.0\.0|::)$)/);

const dropsStableApis: Harmful = (items) =>
  has(/^(api\/ga|(api\/|apps\/|policy\/|[\w.]+\.k8s\.io\/)?v1)=false$/)(items) ||
  (items.includes("api/all=false") && !items.includes("api/ga=true"));

/** Every control plane gets the same arguments, and so none can name its own address. */
const ownAddress: Taken = [
  /^bind-address$/,
  "Only one machine could have this address. Use 127.0.0.1, or remove it.",
  has(/^(?!(0\.0\.0\.0|127\.0\.0\.1|::1?)$)/),
];

/** By their old and their new names: those that let a node join, and those that run the system's pods. */
const vitalControllers =
  /^-(bootstrap-?signer|csr(signing|approving)|certificatesigningrequest-(signing|approving)|node-?(ipam|lifecycle)|daemonset|deployment|replicaset|serviceaccount|endpointslice|root-ca-cert(ificate)?-publisher)(-controller)?$/;

const taken: Record<Program, Taken[]> = {
  apiServer: [
    [/^etcd-servers-overrides$/, use("controlPlane.eventsEtcd")],
    [/^advertise-address$/, use("network.advertiseOn")],
    [/^service-cluster-ip-range$/, use("network.serviceCidr")],
    [/^audit-policy-file$/, use("controlPlane.audit")],
    [/^shutdown-delay-duration$/, use("api.shutdownDelaySeconds")],
    [/^anonymous-auth$/, "The load balancers' health checks carry no credentials. Remove it."],
    // With another store or key, a server would be healthy and yet show other data.
    [/^(etcd-(servers|prefix|cafile|certfile|keyfile)|encryption-provider-config|storage-media-type)$/, needed],
    [/^(secure-port|client-ca-file|tls-(cert|private-key)-file|service-account-(signing-)?key-file)$/, needed],
    [/^enable-bootstrap-token-auth$/, needed],
    [
      /^authorization-mode$/,
      "Without Node and RBAC, kubelets and controllers lose their rights. Use Node,RBAC first.",
      lacks("Node", "RBAC"),
    ],
    [
      /^disable-admission-plugins$/,
      "The cluster relies on NodeRestriction and ServiceAccount. Take them out.",
      has(/^(NodeRestriction|ServiceAccount)$/),
    ],
    [/^bind-address$/, "The load balancers and the other nodes could not reach it. Remove it.", narrow],
    [/^allow-privileged$/, "kube-proxy is privileged. Remove it, and use Pod Security admission.", off],
    [/^runtime-config$/, "The cluster relies on the stable APIs. Take that entry out.", dropsStableApis],
    [
      /^kubelet-preferred-address-types$/,
      "No DNS knows the Nodes' names. Put InternalIP first.",
      ([first]) => first !== "InternalIP",
    ],
  ],
  controllerManager: [
    [/^cluster-signing-duration$/, use("certificates.lifetime")],
    [/^(cluster-cidr|service-cluster-ip-range)$/, use("network.podCidr or network.serviceCidr")],
    [/^(secure-port|kubeconfig|allocate-node-cidrs|node-cidr-mask-size(-ipv4)?|leader-elect)$/, needed],
    ownAddress,
    [/^use-service-account-credentials$/, needed, off],
    [/^controllers$/, "The cluster relies on a controller that this turns off. Take it out.", has(vitalControllers)],
  ],
  scheduler: [[/^(secure-port|kubeconfig|leader-elect)$/, needed], ownAddress],
  kubelet: [
    [/^(node-labels|register-with-taints)$/, use("the pool's labels or taints")],
    [/^(system-reserved|kube-reserved)$/, use("kubelet.reserved")],
    [/^node-ip$/, use("network.advertiseOn")],
    [/^(hostname-override|provider-id|cloud-provider|config(-dir)?|(bootstrap-)?kubeconfig)$/, needed],
    [/^((cert|root)-dir|(healthz-)?port|healthz-bind-address|pod-manifest-path|rotate-certificates)$/, needed],
    [/^address$/, "The API servers could not reach it for logs and exec. Remove it.", narrow],
    [
      /^container-runtime-endpoint$/,
      "The machines run containerd. Remove it.",
      has(/^(?!.*\/containerd\/containerd\.sock$)/),
    ],
    [/^register-node$/, needed, off],
    [/^cgroup-driver$/, "containerd uses systemd's. Remove it.", lacks("systemd")],
  ],
};

export function reservedArgument({ program, name, values, path }: Argument): Finding | undefined {
  const [, fix] =
    taken[program].find(([names, , harmful]) => names.test(name) && (harmful?.(itemsOf(values)) ?? true)) ?? [];
  return fix ? error("reserved-argument", path, fix) : undefined;
}
