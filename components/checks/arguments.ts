// Extra arguments that would undo what the stack sets, or what its steps rely on.
import { error, type Finding } from "../model/findings";
import type { ExtraArgs } from "../model/program-settings";
import type { Spec } from "../model/settings";

const needed = "The cluster relies on its present value. Remove it.";
const use = (setting: string): string => `Use ${setting} instead.`;

type Taken = [RegExp, string][];

const controlPlane: Record<keyof Spec["controlPlane"]["extraArgs"], Taken> = {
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
  ],
  controllerManager: [
    [/^cluster-signing-duration$/, use("certificates.lifetime")],
    [/^(cluster-cidr|service-cluster-ip-range)$/, use("network.podCidr or network.serviceCidr")],
    [/^(secure-port|kubeconfig|allocate-node-cidrs|node-cidr-mask-size(-ipv4)?|leader-elect)$/, needed],
  ],
  scheduler: [[/^(secure-port|kubeconfig|leader-elect)$/, needed]],
};

const kubelet: Taken = [
  [/^(node-labels|register-with-taints)$/, use("the pool's labels or taints")],
  [/^(system-reserved|kube-reserved)$/, use("kubelet.reserved")],
  [/^node-ip$/, use("network.advertiseOn")],
  [/^(hostname-override|provider-id|cloud-provider|config(-dir)?|(bootstrap-)?kubeconfig)$/, needed],
  [/^((cert|root)-dir|(healthz-)?port|healthz-bind-address|pod-manifest-path|rotate-certificates)$/, needed],
];

function judge(path: string, args: ExtraArgs, taken: Taken): Finding[] {
  return Object.keys(args).flatMap((name) => {
    // The programs read `_` as `-`.
    const [, fix] = taken.find(([names]) => names.test(name.replaceAll("_", "-"))) ?? [];
    return fix ? error("reserved-argument", `${path}.${name}`, fix) : [];
  });
}

export function reservedArguments({ controlPlane: own, workers }: Spec): Finding[] {
  const pools = Object.entries(workers).map(([name, pool]) => [`workers.${name}`, pool] as const);
  return [
    ...(["apiServer", "controllerManager", "scheduler"] as const).flatMap((program) =>
      judge(`controlPlane.extraArgs.${program}`, own.extraArgs[program], controlPlane[program]),
    ),
    ...[["controlPlane", own] as const, ...pools].flatMap(([path, settings]) =>
      judge(`${path}.kubelet.extraArgs`, settings.kubelet.extraArgs, kubelet),
    ),
  ];
}
