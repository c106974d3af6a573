import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import type { Role } from "../machines";
import type { Installation } from "../node-scripts";
import type { Spec } from "../settings";
import type { Software } from "../step-inputs";
import { toYaml } from "./yaml";

// Without its comments and compressed, because the state holds each machine's user data twice.
const installScript = gzipSync(bareScript("install.sh")).toString("base64");
const installPath = "/var/lib/kubeadm-aws/install.sh";

export function bareScript(name: string): string {
  return readFileSync(join(__dirname, "../../../scripts/node", name), "utf8").replace(/^ *# .*\n/gm, "");
}

export interface SshKeys<Text = string> {
  hostPrivate: Text;
  hostPublic: Text;
  login: Text;
}

export function sshKeys<Text>(
  host: Record<"privateKeyOpenssh" | "publicKeyOpenssh", Text>,
  login: typeof host,
): SshKeys<Text> {
  return { hostPrivate: host.privateKeyOpenssh, hostPublic: host.publicKeyOpenssh, login: login.publicKeyOpenssh };
}

export function softwareOf({ kubernetesVersion, mirrors }: Spec): Software {
  const base = (url: string): string => url.replace(/\/+$/, "");
  return {
    kubernetesVersion,
    packages: base(mirrors.packages ?? "https://pkgs.k8s.io"),
    images: base(mirrors.images ?? ""),
  };
}

/** A pool that is held back still joins by the cluster's own kubeadm. */
export function installation(software: Software, role: Role, kubelet = software.kubernetesVersion): Installation {
  const { kubernetesVersion: kubeadm, packages, images } = software;
  return { role, kubelet, kubeadm, packages, images };
}

/** Fetches kubeadm and the control plane's images, and leaves alone what runs. */
export function kubeadmOnly(software: Software): Installation {
  return installation(software, "control-plane", "");
}

/** install.sh takes arguments, not JSON, because it is what installs jq. lib.sh makes the same list. */
export function installArguments({ role, kubelet, kubeadm, packages, images }: Installation): string[] {
  return [role, kubelet, packages, images, ...(kubelet === kubeadm ? [] : [kubeadm])];
}

/** A first host key is the only secret in here, since many can read user data. Without one, the machine makes its own. */
export function cloudConfig(keys: Pick<SshKeys, "login"> & Partial<SshKeys>, finished: string, rest: object): string {
  const config = {
    // cloud-init marks a module as done before it runs it, so a reboot at that moment would leave no way to log in.
    bootcmd: [["sh", "-c", `test -e ${finished} || rm -f /var/lib/cloud/instance/sem/config_*`]],
    ssh_keys: keys.hostPublic && { ed25519_private: keys.hostPrivate, ed25519_public: keys.hostPublic.trim() },
    ssh_authorized_keys: [keys.login.trim()],
    ssh_pwauth: false,
    ...rest,
  };
  return `#cloud-config\n${toYaml(config)}`;
}

/** Without `software`, the installation waits for a step, which first brings the proxy, the CAs and the logins. */
export function userData(software: Software | undefined, role: Role, keys: SshKeys, kubelet?: string): string {
  return cloudConfig(keys, "/var/lib/kubeadm-aws/installed", {
    // Otherwise it sets up all interfaces anew when one is attached, on every etcd member at once.
    updates: { network: { when: ["boot-new-instance"] } },
    ...(software && {
      write_files: [{ path: installPath, permissions: "0700", encoding: "gz+b64", content: installScript }],
      runcmd: [["bash", installPath, ...installArguments(installation(software, role, kubelet))]],
    }),
  });
}

/** The stack's key may open connections to port 22 from there, and run nothing. */
export function bastionUserData(keys: SshKeys): string {
  const login = `restrict,port-forwarding,permitopen="*:22",command="false" ${keys.login}`;
  const finished = "/var/lib/kubeadm-aws-bastion";
  return cloudConfig({ ...keys, login }, finished, { runcmd: [["sync"], ["touch", finished]] });
}
