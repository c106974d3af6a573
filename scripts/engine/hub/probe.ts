// A pod that calls another cluster's API, and what its last words mean.
import { printable } from "../../../components/model/findings";
import type { ReachInput, ReachTarget } from "../../../components/model/step-inputs";

export interface PodSpec {
  nodeName?: string;
  containers: { image: string; env?: { name: string }[] }[];
  [other: string]: unknown;
}

/** What decides where a pod may run and how it finds a server. */
const inherited = [
  "nodeName",
  "tolerations",
  "imagePullSecrets",
  "hostNetwork",
  "hostAliases",
  "dnsPolicy",
  "dnsConfig",
];

/** Argo CD's image has no curl, but its git is built on the same library. The pod holds no credential. */
export function probePod(name: string, caller: PodSpec, { server, ca }: ReachTarget): object {
  const [{ image, env = [] } = { image: "" }] = caller.containers;
  const container = {
    name: "probe",
    image,
    // Under the image's own init, since a first process ignores the signal.
    args: ["timeout", "12", "git", "ls-remote", "--", server],
    env: [
      ...env.filter((variable) => /^(https|no)_proxy$/i.test(variable.name)),
      { name: "GIT_SSL_CAINFO", value: "/probe/ca.crt" },
      { name: "GIT_TERMINAL_PROMPT", value: "0" },
    ],
    volumeMounts: [{ name: "ca", mountPath: "/probe" }],
    terminationMessagePolicy: "FallbackToLogsOnError",
    securityContext: {
      runAsNonRoot: true,
      allowPrivilegeEscalation: false,
      capabilities: { drop: ["ALL"] },
      seccompProfile: { type: "RuntimeDefault" },
    },
  };
  const items = [{ path: "ca.crt", fieldRef: { fieldPath: "metadata.annotations['ca']" } }];
  return {
    metadata: { name, annotations: { ca } },
    spec: {
      ...Object.fromEntries(inherited.map((key) => [key, caller[key]])),
      restartPolicy: "Never",
      automountServiceAccountToken: false,
      containers: [container],
      volumes: [{ name: "ca", downwardAPI: { items } }],
    },
  };
}

/** Undefined if the API server answered, which it does by turning away a caller without a name. */
export function diagnose(
  printed: string,
  { server, internal }: ReachTarget,
  hub: Pick<ReachInput["hub"], "egressIps" | "vpcCidr">,
): string | undefined {
  if (/returned error: 40[13]|could not read Username/.test(printed)) return undefined;
  const { hostname } = new URL(server);
  const cause = printable(printed.replace(/^[^]*unable to access '[^']*': /, "").trim()) || "no answer";
  if (/^Could not resolve/.test(cause)) {
    return (
      `DNS is at fault: pods cannot resolve ${hostname}. In that stack, set api.hostedZoneId so that ` +
      "it makes the record, make the record yourself, or remove api.dnsName."
    );
  }
  if (/certificate/i.test(cause.replaceAll(hostname, ""))) {
    return (
      `The certificate is at fault: what answers at ${server} is not that cluster under that name (${cause}). Point ` +
      "that stack's api.dnsName at its own load balancer, and run `pulumi up` there."
    );
  }
  const fix = internal
    ? `Route the two VPCs to each other, and add ${hub.vpcCidr} to that stack's network.peerCidrs.`
    : `Add ${hub.egressIps.map((address) => `${address}/32`).join(", ")} to that stack's api.allowedCidrs.`;
  return `The connection to ${server} is at fault (${cause}). ${fix}`;
}
