// What the settings put on a machine before it installs anything.
import { certificatesIn } from "./pem";
import type { Setup } from "./host-settings";
import type { Spec } from "./settings";

/** scripts/node/install.sh and aws.sh name it too. */
const proxyFile = "/etc/kubeadm-aws-proxy";

/** The machine's bundle, with `trustedCertificates` in it. Go and git look there first, whatever the image. */
export const bundlePath = "/etc/ssl/certs/ca-certificates.crt";

const proxiedUnits = [
  ...["containerd", "kubelet", "apt-daily", "apt-daily-upgrade"],
  ...["amazon-ssm-agent", "snap.amazon-ssm-agent.amazon-ssm-agent"],
];

/** `direct` are more names that must not go through it. Programs differ in which case they read. */
export function proxyEnvironment({ proxy, network }: Spec, direct: string[] = []): Record<string, string> {
  if (!proxy) return {};
  const { vpcCidr, podCidr, serviceCidr } = network;
  const own = ["localhost", "127.0.0.1", "169.254.169.254", vpcCidr, podCidr, serviceCidr, ".svc", ".cluster.local"];
  const exceptions = [...new Set([...own, ...direct, ...proxy.noProxy])].join();
  const values = Object.entries({ HTTP_PROXY: proxy.url, HTTPS_PROXY: proxy.url, NO_PROXY: exceptions });
  return Object.fromEntries([...values, ...values.map(([name, value]) => [name.toLowerCase(), value] as const)]);
}

export function envList(environment: Record<string, string>): { name: string; value: string }[] {
  return Object.entries(environment).map(([name, value]) => ({ name, value }));
}

/** For a pod that is to trust what its machine trusts. */
export const bundleVolume = { name: "trusted-certificates", hostPath: { path: bundlePath, type: "File" } };
export const bundleMount = { name: bundleVolume.name, mountPath: bundlePath, readOnly: true };

/** By path. None holds a secret. */
export function hostFiles(spec: Spec, apiHost: string): Record<string, string> {
  const certificates = spec.trustedCertificates
    .flatMap(certificatesIn)
    .map((pem, index) => [`/usr/local/share/ca-certificates/kubeadm-aws/${index}.crt`, pem] as const);
  if (!spec.proxy) return Object.fromEntries(certificates);
  const lines = envList(proxyEnvironment(spec, [apiHost])).map(({ name, value }) => `${name}=${value}\n`);
  const dropIns = proxiedUnits.map(
    (unit) =>
      [`/etc/systemd/system/${unit}.service.d/40-proxy.conf`, `[Service]\nEnvironmentFile=${proxyFile}\n`] as const,
  );
  return { [proxyFile]: lines.join(""), ...Object.fromEntries([...dropIns, ...certificates]) };
}

const sorted = <Value>(map: Record<string, Value>): Record<string, Value> =>
  Object.fromEntries(Object.entries(map).sort(([a], [b]) => (a < b ? -1 : 1)));

/** The cluster's and then the pool's, in a fixed order. Undefined if that is nothing. */
export function setupOf({ setup: all }: Spec, { setup: own }: { setup?: Setup }): Setup | undefined {
  const setup = {
    files: sorted({ ...all?.files, ...own?.files }),
    sysctls: sorted({ ...all?.sysctls, ...own?.sysctls }),
    packages: [...new Set([...(all?.packages ?? []), ...(own?.packages ?? [])])],
    commands: [...(all?.commands ?? []), ...(own?.commands ?? [])],
  };
  return Object.values(setup).some((part) => Object.keys(part).length > 0) ? setup : undefined;
}

/** The settings that only a new machine can follow, by how a preview names them. Those that are not set are left out. */
export function firstBootSettings(spec: Spec, pool: { setup?: Setup }): Record<string, unknown> {
  const { proxy, trustedCertificates, kmsKeyArn, iam } = spec;
  const all = {
    "the proxy": proxy && [proxy.url, proxy.noProxy.toSorted()],
    "the trusted certificates": trustedCertificates.length > 0 ? trustedCertificates.toSorted() : undefined,
    "the setup": setupOf(spec, pool),
    "the disks' key": kmsKeyArn,
    // The running programs would keep the credentials of a role that is gone.
    "the role's path": iam.path === "/" ? undefined : iam.path,
  };
  return Object.fromEntries(Object.entries(all).filter(([, value]) => value !== undefined));
}
