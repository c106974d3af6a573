// Fills the cache: pinned tools, the machines' image, and what the machines download.
import { mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { buildArtifacts } from "../artifacts";
import { CACHE, type Installed, LAB } from "../paths";
import { run, tethered } from "../process";
import type { RealParts } from "../real-parts";
import { cached } from "./cache";
import { step } from "./progress";

const kubernetes = (version: string): string[] =>
  ["server", "node", "client"].map((part) => `kubernetes-${part}=${version}`);

const TOOLS = [
  "pulumi-core=3.125.0",
  "moto=5.1.22",
  "terraform-provider-aws=6.46.0",
  "terraform-provider-tls=4.3.0",
  ...kubernetes("1.34.3"),
  "coredns=1.8.4",
  "cni-plugins=1.3.0",
  "argocd-cli=3.4.3",
  "kubernetes-helm=3.19.0",
];

function installConda(folder: string, title: string, packages: string[]): Promise<string> {
  const create = ["create", "--yes", "--quiet", "--override-channels", "--channel", "conda-forge"];
  return cached(join(CACHE, folder), packages.join(), (prefix) =>
    step(`Installing ${title} from conda-forge`, () =>
      run(tethered(["micromamba", ...create, "--prefix", prefix, ...packages])),
    ),
  );
}

function installDebian(): Promise<string> {
  const script = join(LAB, "image/build-debian.sh");
  return cached(join(CACHE, "debian"), readFileSync(script, "utf8"), (folder) =>
    step("Building the machine image", () => run(tethered([script, folder]))),
  );
}

async function installArtifacts(tools: string, real: RealParts): Promise<string> {
  const cache = join(CACHE, "artifacts");
  mkdirSync(cache, { recursive: true });
  // Few scenarios need these, and the others need not wait for them.
  const consul = process.env.LAB_CONSUL ? await installConda("consul", "Consul", ["consul=1.7.3"]) : undefined;
  const older = process.env.LAB_KUBERNETES;
  const otherKubernetes = older ? [await installConda("kubernetes", `Kubernetes ${older}`, kubernetes(older))] : [];
  return step("Preparing packages, container images and charts", () =>
    buildArtifacts({ cache, tools, consul, otherKubernetes, real }),
  );
}

export async function install(real: RealParts): Promise<Installed> {
  const pendingTools = installConda("tools", "Pulumi, moto and Kubernetes", TOOLS);
  const [tools, debian, artifacts] = await Promise.all([
    pendingTools,
    installDebian(),
    pendingTools.then((folder) => installArtifacts(folder, real)),
  ]);
  return { tools, debian, artifacts };
}
