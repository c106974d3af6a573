// The upstream programs and charts in the folder that LAB_PROGRAMS names. Each takes the place of its stand-in.
import { accessSync, constants, readdirSync, statSync } from "node:fs";
import { basename, join } from "node:path";

const csiSidecars = ["csi-provisioner", "csi-attacher", "csi-resizer", "csi-node-driver-registrar", "livenessprobe"];

/** The files of each part, under their upstream names. A `*` stands for a version. */
const FILES = {
  pulumi: ["pulumi"],
  "pulumi-language-nodejs": ["pulumi-language-nodejs"],
  "pulumi-language-python": ["pulumi-language-python", "pulumi-language-python-exec"],
  "pulumi-language-go": ["pulumi-language-go"],
  "pulumi-language-yaml": ["pulumi-language-yaml"],
  "pulumi-command": ["pulumi-resource-command"],
  "pulumi-kubernetes": ["pulumi-resource-kubernetes"],
  containerd: ["containerd_*.deb"],
  "etcd-3.6": ["etcd", "etcdctl", "etcdutl"],
  // Kubernetes' images of 3.5 have no etcdutl.
  "etcd-3.5": ["etcd-v3.5.*/etcd", "etcd-v3.5.*/etcdctl"],
  coredns: ["coredns"],
  flannel: ["flanneld", "install-conf", "flannel"],
  "flannel-chart": ["flannel*.tgz"],
  "argo-cd-chart": ["argo-cd-*.tgz"],
  "cloud-controller": ["aws-cloud-controller-manager", "aws-cloud-controller-manager-*.tgz"],
  "ebs-driver": ["aws-ebs-csi-driver", ...csiSidecars, "aws-ebs-csi-driver-*.tgz"],
  "kube-router": ["kube-router"],
  "metrics-server": ["metrics-server", "metrics-server-*.tgz"],
  authenticator: ["aws-iam-authenticator"],
  autoscaler: ["cluster-autoscaler"],
  "termination-handler": ["node-termination-handler"],
  "pod-identity-webhook": ["webhook"],
  node: ["node"],
  dex: ["dex"],
  proxy: ["tinyproxy"],
  prometheus: ["prometheus", "node_exporter"],
};

export type Part = keyof typeof FILES;

/** The paths of each part that is there. */
export type RealParts = Partial<Record<Part, string[]>>;

const PARTS = Object.keys(FILES) as Part[];

export const isChart = (path: string): boolean => path.endsWith(".tgz");
export const isProgram = (path: string): boolean => !/\.(tgz|deb)$/.test(path);

function find(folder: string, names: string[], pattern: string): string | undefined {
  const matcher = new RegExp(`^${pattern.replaceAll(".", "\\.").replace("*", "[^/]*")}$`);
  const [name, another] = names.filter((each) => matcher.test(each));
  if (another) throw new Error(`LAB_PROGRAMS has both ${name} and ${another}. Keep one.`);
  if (!name) return undefined;
  const path = join(folder, name);
  try {
    if (isProgram(path)) accessSync(path, constants.X_OK);
  } catch {
    throw new Error(`${name} in LAB_PROGRAMS cannot be run. Run: chmod +x ${path}`);
  }
  return path;
}

export function realParts(folder = process.env.LAB_PROGRAMS): RealParts {
  if (!folder) return {};
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) {
    throw new Error(`LAB_PROGRAMS names ${folder}, which is not a folder.`);
  }
  const names = readdirSync(folder, { recursive: true, encoding: "utf8" }).filter((name) =>
    statSync(join(folder, name), { throwIfNoEntry: false })?.isFile(),
  );
  const found = PARTS.flatMap((part) => {
    const paths = FILES[part].map((pattern) => find(folder, names, pattern));
    const missing = FILES[part].filter((_, index) => !paths[index]);
    if (missing.length === paths.length) return [];
    if (missing.length > 0) throw new Error(`LAB_PROGRAMS has only some of ${part}. Add ${missing.join(", ")}.`);
    return [[part, paths]];
  });
  if (found.length === 0) throw new Error(`LAB_PROGRAMS has no program that the lab knows. See docs/testing.md.`);
  return Object.fromEntries(found);
}

/** One file of a part, by its name. */
export function fileOf(paths: string[], name: string): string {
  const path = paths.find((each) => basename(each) === name);
  if (!path) throw new Error(`${name} is not among ${paths.join(", ")}.`);
  return path;
}

export function describeParts(real: RealParts): string[] {
  const list = (present: boolean): string => PARTS.filter((part) => part in real === present).join(", ") || "none";
  return [`real parts, from LAB_PROGRAMS: ${list(true)}`, `stand-ins, older versions or absent: ${list(false)}`];
}

/** A test's reason to be skipped, or false. */
export function lacking(...parts: Part[]): string | false {
  const real = realParts();
  const missing = parts.filter((part) => !real[part]);
  return missing.length > 0 && `needs ${missing.join(", ")} in LAB_PROGRAMS`;
}
