// What turns plain Debian into a machine that can share the host's kernel: a thin layer over the cached image.
import { copyFileSync, existsSync, mkdirSync, symlinkSync } from "node:fs";
import { release } from "node:os";
import { dirname, join } from "node:path";
import { STATE } from "../paths";
import { run } from "../process";

/** Units that would touch the shared kernel, wait for hardware, or only use up time. */
const MASKED = [
  ...["udevd", "udev-trigger", "binfmt", "timesyncd", "pstore", "random-seed", "remount-fs"].map(
    (name) => `systemd-${name}.service`,
  ),
  ...["getty@", "console-getty", "e2scrub_reap", "unattended-upgrades", "ldconfig"].map((name) => `${name}.service`),
  ...["fstrim", "e2scrub_all", "apt-daily", "apt-daily-upgrade"].map((name) => `${name}.timer`),
  ...["sys-kernel-debug", "sys-kernel-tracing", "sys-kernel-config", "sys-fs-fuse-connections", "dev-hugepages"].map(
    (name) => `${name}.mount`,
  ),
  "proc-sys-fs-binfmt_misc.automount",
  "proc-sys-fs-binfmt_misc.mount",
  "systemd-journald-audit.socket",
  "getty.target",
  "swap.target",
];

/** Returns the layers of a machine's disk, as overlayfs wants them. */
export async function makeLayers(debian: string): Promise<string> {
  const layer = join(STATE, "layer");
  await run(["cp", "--recursive", join(__dirname, "files"), layer]);
  await run(["chmod", "--recursive", "u=rwX,go=rX", layer]);

  const systemd = join(layer, "etc/systemd");
  for (const unit of MASKED) symlinkSync("/dev/null", join(systemd, "system", unit));
  // As on the official images. The first interface is still the lab's to set up.
  const networkd = "system/multi-user.target.wants/systemd-networkd.service";
  mkdirSync(dirname(join(systemd, networkd)));
  symlinkSync("/usr/lib/systemd/system/systemd-networkd.service", join(systemd, networkd));
  mkdirSync(join(systemd, "system-generators"));
  symlinkSync("/dev/null", join(systemd, "system-generators/systemd-ssh-generator"));

  // kubeadm's preflight reads this when the kernel has no /proc/config.gz.
  const kernelConfig = `/boot/config-${release()}`;
  mkdirSync(join(layer, "boot"));
  if (existsSync(kernelConfig)) copyFileSync(kernelConfig, join(layer, kernelConfig));

  return `${layer}:${join(debian, "rootfs")}`;
}
