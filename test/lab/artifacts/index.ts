// Builds what the lab's machines download: Kubernetes packages, images and charts. serve.ts serves the result.
import { mkdirSync } from "node:fs";
import { join, resolve } from "node:path";
import { isChart, type RealParts } from "../real-parts";
import { addonImages } from "./addon-images";
import { part, run, sweep } from "./cache";
import { buildChartRepository } from "./charts";
import { controllerImages } from "./controller-images";
import { buildAptRepositories, buildDebianUpdates } from "./debs";
import { consulImage, kubeadmImages, workloadImages } from "./images";
import { inspectKubernetes, type Kubernetes } from "./kubernetes";
import { layerBuilder } from "./layers";
import { type Image, writeRegistry } from "./oci";
import { scalingImages, awsCertificate } from "./scaling-images";

export interface ArtifactOptions {
  /** A folder for the results, which is kept between runs. */
  cache: string;
  /** A conda prefix with Kubernetes, CoreDNS, the CNI plugins, Argo CD and Helm. */
  tools: string;
  /** Conda prefixes with further versions of Kubernetes to offer. */
  otherKubernetes?: string[];
  /** A conda prefix with Consul, to offer its image too. */
  consul?: string;
  real: RealParts;
}

async function buildImages({ cache, tools, consul, real }: ArtifactOptions, releases: Kubernetes[]): Promise<Image[]> {
  const layer = await layerBuilder(cache);
  const tls = await awsCertificate(cache);
  const images = [...(await workloadImages(layer, tools, real)), ...(await controllerImages(layer, tls, real))];
  images.push(...(await addonImages(layer, real)), ...(await scalingImages(layer, tls, real)));
  for (const release of releases) images.push(...(await kubeadmImages(layer, tools, release, real)));
  if (consul) images.push(await consulImage(layer, consul));
  return images;
}

/** Builds the parts whose recipes have changed, and returns the folder to give to serve.ts. */
export async function buildArtifacts(options: ArtifactOptions): Promise<string> {
  const cache = resolve(options.cache);
  const tools = resolve(options.tools);
  mkdirSync(cache, { recursive: true });

  const releases = [tools, ...(options.otherKubernetes ?? [])].map((prefix) => inspectKubernetes(resolve(prefix)));
  const charts = await buildChartRepository(cache, tools, Object.values(options.real).flat().filter(isChart));
  const apt = await buildAptRepositories(cache, tools, releases);
  const images = await buildImages({ ...options, cache, tools }, releases);
  const updates = await buildDebianUpdates(cache, options.real.containerd ?? []);
  const tls = await awsCertificate(cache);

  const recipe = { files: [__filename, join(__dirname, "oci.ts")], values: [images, apt, updates, charts, tls] };
  const site = await part(cache, "site", recipe, async (out) => {
    writeRegistry(join(out, "registry"), images);
    await run("cp", ["--archive", "--link", apt, join(out, "kubernetes")]);
    await run("cp", ["--archive", "--link", updates, join(out, "debian-updates")]);
    await run("cp", ["--archive", "--link", tls, join(out, "tls")]);
    await run("cp", ["--archive", "--link", charts, join(out, "charts")]);
  });
  sweep(cache);
  return site;
}
