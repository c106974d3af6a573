// The user data of a scaling pool's machines, with which each joins by itself. It holds no secret.
import { createHash } from "node:crypto";
import { gzipSync, strToU8 } from "fflate";
import type { Setup } from "../host-settings";
import type { NodeSetup } from "../node-scripts";
import { publicIpAnnotation, scalingNodeName } from "../scaling-names";
import type { KubeletSettings } from "../step-inputs";
import { bareScript, cloudConfig, installArguments } from "./cloud-init";
import { bootstrapKubeconfig } from "./kubeconfig";
import { kubeletFiles } from "./kubelet";
import { discoveryFile, selfJoinConfiguration } from "./node-configuration";

const folder = "/var/lib/kubeadm-aws/self-join";
const unit = "kubeadm-aws-self-join.service";

const scripts = [
  ...["self-join", "sign-in", "install", "run", "join", "register", "lib", "aws", "ecr", "kubeadm"],
  ...["certificates", "kubelet-files", "static-pods", "disks", "limits", "registries", "setup"],
];

/** In kube-system. It has what is secret or too large for user data: the registries' files, and each pool's setup. */
export const nodeSecret = "kubeadm-aws-machines";

/** By its content, since the old groups go on launching machines with the old one until a roll has ended. */
export const setupKey = (setup: Setup): string =>
  `setup-${createHash("sha256").update(JSON.stringify(setup)).digest("hex").slice(0, 16)}`;

export interface SelfJoin extends Pick<NodeSetup, "software" | "limits" | "disks"> {
  pool: string;
  region: string;
  kubelet: KubeletSettings;
  /** What a machine's signature names, so that it is good for no other cluster. */
  audience: string;
  /** The internal load balancer. */
  host: string;
  /** The current one is enough, since the machine then takes all that are trusted from the cluster. */
  ca: string;
  sshUser: string;
  loginKey: string;
  hostFiles: Record<string, string>;
  setup?: Setup;
}

/** self-join.sh fills in each `@name@` of `config` and `files`. */
function inputOf({ pool, region, host, ca, kubelet, audience, sshUser, setup, ...rest }: SelfJoin): object {
  const { software, limits, disks } = rest;
  const own = { instanceId: "@instanceId@", instanceType: "@instanceType@", zone: "@availabilityZone@" };
  const name = scalingNodeName(pool, own.instanceId);
  return {
    ...{ name, region, audience, sshUser, publicIpAnnotation, software, limits, disks },
    secret: nodeSecret,
    setupKey: setup && setupKey(setup),
    config: selfJoinConfiguration({ ...own, name, region, advertiseIp: "@privateIp@" }, pool),
    files: { [discoveryFile]: bootstrapKubeconfig(host, ca, "@token@") },
    kubeletFiles: kubeletFiles(kubelet),
  };
}

/** A bash function, on one line or several. */
const definition = /^(\w+)\(\) \{(?: .*\}|\n[^]*?\n\})\n/gm;

/** By path. Without the functions that only control planes call, which would fill the user data. */
function neededScripts(names: string[]): Record<string, string> {
  let texts = names.map((name) => bareScript(`${name}.sh`));
  for (let before = ""; before !== texts.join();) {
    const all = (before = texts.join());
    const isCalled = (name: string): boolean => all.split(new RegExp(`\\b${name}\\b`)).length > 2;
    texts = texts.map((text) => text.replace(definition, (whole, name: string) => (isCalled(name) ? whole : "")));
  }
  return Object.fromEntries(names.map((name, index) => [`${folder}/${name}.sh`, texts[index] ?? ""]));
}

/** In base64, and compressed to keep within EC2's 16 KB. */
export function selfJoinUserData(settings: SelfJoin): string {
  const files = {
    ...neededScripts(scripts),
    // These machines never have a second one.
    [`${folder}/interface.sh`]: "",
    [`${folder}/arguments`]: `${installArguments(settings.software).join("\n")}\n`,
    [`${folder}/input.json`]: JSON.stringify(inputOf(settings)),
    [`/etc/systemd/system/${unit}`]: bareScript("self-join.service"),
  };
  const config = cloudConfig({ login: settings.loginKey }, "/var/lib/kubeadm-aws/installed", {
    write_files: [
      ...Object.entries(files).map(([path, content]) => ({ path, permissions: "0600", content })),
      ...Object.entries(settings.hostFiles).map(([path, content]) => ({ path, content })),
    ],
    runcmd: [["systemctl", "enable", "--now", "--no-block", unit]],
  });
  // Node's zlib gives other bytes on other systems, which would show as a change.
  return Buffer.from(gzipSync(strToU8(config), { level: 9, mtime: 0 })).toString("base64");
}
