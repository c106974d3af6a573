// What the lab needs of its host. It installs missing packages, but changes no kernel setting and loads no module.
import { existsSync, readFileSync, statfsSync } from "node:fs";
import { join } from "node:path";
import { CACHE } from "../paths";
import { run } from "../process";
import { say, step } from "./progress";

/** Programs, and the Debian packages that have them. */
const PACKAGES = {
  mmdebstrap: "mmdebstrap",
  "apt-ftparchive": "apt-utils",
  nft: "nftables",
  ip: "iproute2",
  sysctl: "procps",
  setpriv: "util-linux",
  ssh: "openssh-client",
  curl: "curl",
  git: "git",
  gpg: "gpg",
  "gpg-agent": "gpg-agent",
  strip: "binutils",
  jq: "jq",
  openssl: "openssl",
};
const KEYRING = "/usr/share/keyrings/debian-archive-keyring.gpg";
const SUBTREE_CONTROL = "/sys/fs/cgroup/cgroup.subtree_control";
const OVERLAYFS = 0x794c7630;

/** Each is tried in a throwaway namespace. */
const KERNEL_FEATURES = {
  veth: "ip link add name one type veth peer name two",
  vxlan: "ip link add name one type vxlan id 1 dstport 8472",
  br_netfilter: "test -e /proc/sys/net/bridge/bridge-nf-call-iptables",
  nf_tables: "nft add table ip a",
  overlay: "grep -qw overlay /proc/filesystems",
};

function onPath(program: string): boolean {
  return (process.env.PATH ?? "").split(":").some((folder) => existsSync(join(folder, program)));
}

function refuse(problems: (string | false)[]): void {
  const found = problems.filter(Boolean);
  if (found.length > 0) throw new Error(`This host cannot run the lab yet. It needs:\n  - ${found.join("\n  - ")}`);
}

export function checkHost(): void {
  refuse([(process.platform !== "linux" || process.arch !== "x64") && "Linux on x86-64 (a virtual machine will do)"]);
  process.env.PATH += ":/usr/sbin:/sbin";
  refuse([
    process.getuid?.() !== 0 && 'root: try sudo env "PATH=$PATH" npm run lab',
    !onPath("micromamba") && "micromamba on the PATH: https://mamba.readthedocs.io",
    /[\s:,'"]/.test(CACHE) && "a LAB_CACHE without spaces, quotes, commas or colons",
    ...["LAB_NLB_DELAY", "LAB_NLB_LAG"].map(
      (name) => !(Number(process.env[name] ?? 0) >= 0) && `a number of seconds in ${name}`,
    ),
  ]);
}

export async function prepareHost(): Promise<void> {
  await installPackages();
  if (!(await succeeds("true"))) refuse(["the right to make namespaces (in a container: --privileged)"]);
  const modules: string[] = [];
  for (const [module, test] of Object.entries(KERNEL_FEATURES)) if (!(await succeeds(test))) modules.push(module);
  const controllers = missingControllers();

  const disk = statfsSync(CACHE);
  const gigabytes = existsSync(join(CACHE, "artifacts")) ? 10 : 20;
  refuse([
    modules.length > 0 && `kernel modules: modprobe --all ${modules.join(" ")}`,
    controllers.length > 0 && `cgroup controllers: echo +${controllers.join(" +")} >${SUBTREE_CONTROL}`,
    disk.type === OVERLAYFS && `a LAB_CACHE that is not on overlayfs, as ${CACHE} is`,
    disk.bavail * disk.bsize < gigabytes * 1e9 && `${gigabytes} GB free in ${CACHE} (or set LAB_CACHE)`,
  ]);
  if (Number(readFileSync("/proc/sys/fs/inotify/max_user_instances", "utf8")) < 512) {
    say("more than three machines may need: sysctl fs.inotify.max_user_instances=1024");
  }
}

async function installPackages(): Promise<void> {
  const missing = Object.entries(PACKAGES).flatMap(([program, name]) => (onPath(program) ? [] : [name]));
  if (!existsSync(KEYRING)) missing.push("debian-archive-keyring");
  if (missing.length === 0) return;
  refuse([!onPath("apt-get") && `what these Debian packages provide: ${missing.join(", ")}`]);
  await step(`Installing ${missing.join(", ")}`, async () => {
    await run(["apt-get", "update"]);
    await run([
      "env",
      "DEBIAN_FRONTEND=noninteractive",
      "apt-get",
      "install",
      "-y",
      "--no-install-recommends",
      ...missing,
    ]);
  });
}

function succeeds(script: string): Promise<boolean> {
  return run(["unshare", "--net", "--mount", "sh", "-c", script]).then(
    () => true,
    () => false,
  );
}

/** On cgroup version 2, those that kubelet needs and the root does not hand down. */
function missingControllers(): string[] {
  if (!existsSync(SUBTREE_CONTROL)) return [];
  const enabled = readFileSync(SUBTREE_CONTROL, "utf8").split(/\s+/);
  return ["cpu", "cpuset", "memory", "pids"].filter((name) => !enabled.includes(name));
}
