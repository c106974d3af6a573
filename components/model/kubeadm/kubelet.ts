// The kubelet's settings that are a machine's own. kubeadm keeps one configuration for the whole cluster.
import type { Slot } from "../machines";
import type { KubeletSettings } from "../step-inputs";
import { reservedFor, type Size } from "./reserved";
import { toYaml } from "./yaml";

/** scripts/node/kubelet-files.sh names it too. */
const folder = "/var/lib/kubeadm-aws/kubelet";

/** How long a shutdown waits for the pods. The critical ones get the last 30 s of it. */
export const shutdownSeconds = 150;

const cipherSuites = ["ECDSA", "RSA"].flatMap((key) =>
  ["AES_128_GCM_SHA256", "AES_256_GCM_SHA384", "CHACHA20_POLY1305_SHA256"].map(
    (rest) => `TLS_ECDHE_${key}_WITH_${rest}`,
  ),
);

function argumentsOf({ kubelet }: Pick<Slot, "kubelet">): string[] {
  return Object.entries(kubelet?.extraArgs ?? {})
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .flatMap(([name, values]) => values.map((value) => `--${name}=${value}`));
}

/** Whether its user has chosen another serving certificate than one from the cluster's CA. */
export function hasOwnCertificate(slot: Pick<Slot, "kubelet">): boolean {
  return argumentsOf(slot).some((word) => /^--(tls.cert.file=|rotate.server.certificates=[0fF])/.test(word));
}

export function kubeletSettings(slot: Slot, size: Size): KubeletSettings {
  const args = argumentsOf(slot);
  const configuration = {
    serverTLSBootstrap: !hasOwnCertificate(slot),
    tlsCipherSuites: cipherSuites,
    shutdownGracePeriod: `${shutdownSeconds}s`,
    shutdownGracePeriodCriticalPods: "30s",
    // Eviction starts when 85% of the disk is used. One threshold of the user's might not suit our other one.
    ...(!args.some((word) => /^--image.gc.(high|low)/.test(word)) && {
      imageGCHighThresholdPercent: 75,
      imageGCLowThresholdPercent: 65,
    }),
  };
  return { args, ...reservedFor(slot, size), ecrPulls: slot.ecrPulls ?? false, configuration };
}

const ecr = {
  name: "ecr.sh",
  apiVersion: "credentialprovider.kubelet.k8s.io/v1",
  matchImages: ["*.dkr.ecr.*.amazonaws.com", "*.dkr.ecr.*.amazonaws.com.cn"],
  // A token lasts twelve hours.
  defaultCacheDuration: "6h",
};

/** By path. */
export function kubeletFiles({
  args,
  cpuMillis,
  memoryMib,
  ecrPulls,
  configuration,
}: KubeletSettings): Record<string, string> {
  const providers = `${folder}/credential-providers.yaml`;
  const words = [
    `--config-dir=${folder}/conf.d`,
    ...(ecrPulls
      ? [`--image-credential-provider-config=${providers}`, `--image-credential-provider-bin-dir=${folder}/bin`]
      : []),
    ...args,
  ];
  const systemReserved = { cpu: `${cpuMillis}m`, memory: `${memoryMib}Mi` };
  return {
    // systemd unquotes twice: when it reads the file, and when it splits the variable into words.
    [`${folder}/environment`]: `KUBELET_STACK_ARGS=${quote(words.map((word) => quote(word, /["\\]/g)).join(" "), /["\\$`]/g)}\n`,
    [`${folder}/conf.d/50-kubeadm-aws.conf`]: toYaml({
      apiVersion: "kubelet.config.k8s.io/v1beta1",
      kind: "KubeletConfiguration",
      systemReserved,
      ...configuration,
    }),
    [providers]: toYaml({ apiVersion: "kubelet.config.k8s.io/v1", kind: "CredentialProviderConfig", providers: [ecr] }),
  };
}

function quote(text: string, special: RegExp): string {
  return `"${text.replace(special, "\\$&")}"`;
}
