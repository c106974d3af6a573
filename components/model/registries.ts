// `registries`, as the files that containerd and the kubelet read again by themselves.

export interface Registry {
  mirror?: string;
  username?: string;
  password?: string;
}

const basic = ({ username, password }: Registry): string | undefined =>
  password && Buffer.from(`${username}:${password}`).toString("base64");

/** With a login there is no fallback, since containerd would offer it to that host too. */
function hostsOf(name: string, registry: Registry): string {
  const url = registry.mirror?.replace(/\/+$/, "") ?? `https://${name === "docker.io" ? "registry-1.docker.io" : name}`;
  // Proxies that keep each registry under a path of their own have /v2 before that.
  const shared = `capabilities = ["pull", "resolve"]\noverride_path = ${/\/v2\//.test(url)}\n`;
  if (!registry.password) return `[host."${url}"]\n${shared}`;
  // For pulls without the kubelet.
  const header = registry.mirror ? `[header]\nauthorization = "Basic ${basic(registry)}"\n` : "";
  // containerd 1.7 passes over a file that has no table of hosts.
  return `server = "${url}"\n${shared}[host]\n${header}`;
}

/** By path. They hold the passwords. */
export function registryFiles(registries: Record<string, Registry>): Record<string, string> {
  const all = Object.entries(registries).sort(([a], [b]) => (a < b ? -1 : 1));
  const hosts = all.map(
    ([name, registry]) => [`/etc/containerd/certs.d/${name}/hosts.toml`, hostsOf(name, registry)] as const,
  );
  const logins = all.flatMap(([name, registry]): [string, object][] =>
    // The kubelet knows Docker Hub by both names.
    registry.password
      ? [name, ...(name === "docker.io" ? ["index.docker.io"] : [])].map((each) => [each, { auth: basic(registry) }])
      : [],
  );
  return {
    ...Object.fromEntries(hosts),
    // Not in /var/lib/kubelet, which `kubeadm reset` empties.
    ...(logins.length > 0 && { "/.docker/config.json": JSON.stringify({ auths: Object.fromEntries(logins) }) }),
  };
}
