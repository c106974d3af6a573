// The images of kube-router, and of the programs that watch a cluster. Only kube-router has a stand-in.
import { fileOf, type RealParts } from "../real-parts";
import type { LayerBuilder } from "./layers";
import type { Image } from "./oci";

export async function addonImages(layer: LayerBuilder, real: RealParts): Promise<Image[]> {
  const shell = [await layer("base"), await layer("shell")];
  const router = real["kube-router"]
    ? [await layer("iptables"), await layer("kube-router-upstream", ...real["kube-router"])]
    : [await layer("kube-router")];
  const images: Image[] = [
    {
      names: ["docker.io/cloudnativelabs/kube-router:v2.11.1"],
      layers: [...shell, ...router],
      config: { Entrypoint: ["/usr/local/bin/kube-router"] },
    },
  ];
  if (real["metrics-server"]) {
    images.push({
      names: ["registry.k8s.io/metrics-server/metrics-server:v0.8.1"],
      layers: [await layer("base"), await layer("metrics-server", fileOf(real["metrics-server"], "metrics-server"))],
      config: { Entrypoint: ["/usr/local/bin/metrics-server"] },
    });
  }
  if (real.prometheus) {
    const layers = [...shell, await layer("curl"), await layer("prometheus", ...real.prometheus)];
    images.push({ names: ["mirror.lab.invalid/lab/prometheus:1"], layers });
  }
  return images;
}
