// The kubelet's settings that are a machine's own. kubeadm keeps one configuration for the whole cluster.
import type { Slot } from "../machines";
import type { KubeletSettings } from "../step-inputs";
import { toYaml } from "./yaml";

/** scripts/node/kubelet-files.sh names it too. */
const folder = "/var/lib/kubeadm-aws/kubelet";

/** Undefined if it has none. */
export function kubeletSettings({ kubelet, ecrPulls = false }: Slot): KubeletSettings | undefined {
  const { extraArgs = {}, reserved: { cpuMillis, memoryMib } = { cpuMillis: 0, memoryMib: 0 } } = kubelet ?? {};
  const args = Object.entries(extraArgs)
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .flatMap(([name, values]) => values.map((value) => `--${name}=${value}`));
  return args.length > 0 || cpuMillis || memoryMib || ecrPulls ? { args, cpuMillis, memoryMib, ecrPulls } : undefined;
}

const ecr = {
  name: "ecr.sh",
  apiVersion: "credentialprovider.kubelet.k8s.io/v1",
  matchImages: ["*.dkr.ecr.*.amazonaws.com", "*.dkr.ecr.*.amazonaws.com.cn"],
  // A token lasts twelve hours.
  defaultCacheDuration: "6h",
};

/** By path. */
export function kubeletFiles(settings: KubeletSettings | undefined): Record<string, string> | undefined {
  if (!settings) return undefined;
  const { args, cpuMillis, memoryMib, ecrPulls } = settings;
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
    [`${folder}/environment`]: `KUBELET_EXTRA_ARGS=${quote(words.map((word) => quote(word, /["\\]/g)).join(" "), /["\\$`]/g)}\n`,
    [`${folder}/conf.d/50-kubeadm-aws.conf`]: toYaml({
      apiVersion: "kubelet.config.k8s.io/v1beta1",
      kind: "KubeletConfiguration",
      systemReserved,
    }),
    [providers]: toYaml({ apiVersion: "kubelet.config.k8s.io/v1", kind: "CredentialProviderConfig", providers: [ecr] }),
  };
}

function quote(text: string, special: RegExp): string {
  return `"${text.replace(special, "\\$&")}"`;
}
