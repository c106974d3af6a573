// Which images the lab offers, under the names that kubeadm and the upstream charts ask for.
import { join } from "node:path";
import { fileOf, type RealParts } from "../real-parts";
import type { Kubernetes } from "./kubernetes";
import type { LayerBuilder } from "./layers";
import type { Image } from "./oci";

/** The sandbox images that containerd 1.7 and 2 use unless told otherwise. */
const CONTAINERD_PAUSE = ["registry.k8s.io/pause:3.8", "registry.k8s.io/pause:3.10"];

/** Upstream's etcd of the tag's minor version, or else Debian's 3.5. */
function etcdLayer(layer: LayerBuilder, [name = ""]: string[], real: RealParts): Promise<string> {
  const programs = real[name.includes(":3.5.") ? "etcd-3.5" : "etcd-3.6"];
  return programs ? layer("etcd-upstream", ...programs) : layer("etcd");
}

async function corednsImage(layer: LayerBuilder, tools: string, real: RealParts): Promise<Omit<Image, "names">> {
  const [own, entrypoint] = real.coredns
    ? [await layer("coredns-upstream", ...real.coredns), "/usr/local/bin/coredns"]
    : [await layer("coredns", join(tools, "bin/coredns")), "/coredns"];
  return { layers: [await layer("base"), own], config: { Entrypoint: [entrypoint] } };
}

export async function kubeadmImages(
  layer: LayerBuilder,
  tools: string,
  release: Kubernetes,
  real: RealParts,
): Promise<Image[]> {
  const base = await layer("base");
  const named = (component: string): string[] => release.images.filter((name) => name.includes(`/${component}:`));
  const program = (name: string): Promise<string> => layer(name, join(release.prefix, "bin", name));

  const images: Image[] = [
    {
      names: [...named("pause"), ...CONTAINERD_PAUSE],
      layers: [base],
      config: { Entrypoint: ["/lab/idle"], User: "65535:65535" },
    },
    // The real one is built apart from the others. containerd then never fetches the layer that they share.
    { names: named("etcd"), layers: [base, await etcdLayer(layer, named("etcd"), real)], repacked: true },
    { names: named("coredns"), ...(await corednsImage(layer, tools, real)) },
    { names: named("kube-proxy"), layers: [base, await layer("iptables"), await program("kube-proxy")] },
  ];
  for (const name of ["kube-apiserver", "kube-controller-manager", "kube-scheduler"]) {
    images.push({ names: named(name), layers: [base, await program(name)] });
  }
  return images;
}

async function flannelLayers(layer: LayerBuilder, { flannel }: RealParts): Promise<[daemon: string, plugin: string]> {
  if (!flannel) return [await layer("flannel"), await layer("flannel-cni-plugin")];
  return [
    await layer("flannel-upstream", fileOf(flannel, "flanneld"), fileOf(flannel, "install-conf")),
    await layer("flannel-cni-plugin-upstream", fileOf(flannel, "flannel")),
  ];
}

export async function workloadImages(layer: LayerBuilder, tools: string, real: RealParts): Promise<Image[]> {
  const shell = [await layer("base"), await layer("shell")];
  const curl = await layer("curl");
  const [flanneld, flannelPlugin] = await flannelLayers(layer, real);
  return [
    { names: ["mirror.lab.invalid/lab/toolbox:1"], layers: [...shell, curl], config: { Cmd: ["/lab/idle"] } },
    {
      names: ["ghcr.io/flannel-io/flannel:v0.28.9"],
      layers: [...shell, curl, await layer("iptables"), flanneld],
      config: { Entrypoint: ["/opt/bin/flanneld"] },
    },
    {
      names: ["ghcr.io/flannel-io/flannel-cni-plugin:v1.9.1-flannel3"],
      layers: [...shell, flannelPlugin],
    },
    {
      names: ["quay.io/argoproj/argocd:v3.4.4"],
      layers: [...shell, await layer("argocd", join(tools, "bin/argocd"), join(tools, "bin/helm"))],
      config: {
        Entrypoint: ["/usr/bin/tini", "--"],
        Env: [
          "USER=argocd",
          // There is no GnuPG in the image, so commit signatures cannot be checked.
          "ARGOCD_GPG_ENABLED=false",
          // Otherwise every call to the repo-server first waits for a DNS record that does not exist.
          "GRPC_ENABLE_TXT_SERVICE_CONFIG=false",
        ],
        User: "999",
        WorkingDir: "/home/argocd",
      },
    },
    {
      names: ["ecr-public.aws.com/docker/library/redis:8.2.3-alpine"],
      layers: [...shell, await layer("redis")],
      config: { Entrypoint: ["docker-entrypoint.sh"], Cmd: ["redis-server"], WorkingDir: "/data" },
    },
    {
      names: ["ecr-public.aws.com/docker/library/haproxy:3.3.10-alpine"],
      layers: [...shell, await layer("haproxy")],
      config: { Cmd: ["haproxy", "-W", "-db", "-f", "/usr/local/etc/haproxy/haproxy.cfg"] },
    },
  ];
}

export async function consulImage(layer: LayerBuilder, prefix: string): Promise<Image> {
  const toolbox = [await layer("base"), await layer("shell"), await layer("curl")];
  const consul = await layer("consul", join(prefix, "bin/consul"));
  return { names: ["mirror.lab.invalid/lab/consul:1.7.3"], layers: [...toolbox, consul] };
}
