// Settings of the machines' system that cannot work.
import { gzipSync, strToU8 } from "fflate";
import { distinct, error, type Finding, warning } from "../model/findings";
import { hostFiles, setupOf } from "../model/host";
import { listPools } from "../model/machines";
import { pathText } from "../model/paths";
import type { Registry } from "../model/registries";
import type { Spec } from "../model/settings";

/** What a scaling pool's scripts and settings leave of EC2's 16 KB of user data. test/unit holds it to that. */
export const spareUserData = 2700;

export function checkLogin(path: string, { username, password }: Partial<Record<keyof Registry, unknown>>): Finding[] {
  if (username && !password)
    return [error("repository-credentials", `${path}.password`, "username needs it. Set it as a secret.")];
  if (password && !username)
    return [
      error(
        "repository-credentials",
        `${path}.username`,
        "password needs it. With a token, most servers take any name.",
      ),
    ];
  return [];
}

export function loginInClear(path: string, url: string | undefined, password: unknown): Finding[] {
  return password && url?.startsWith("http:")
    ? [warning("password-in-clear", path, "http:// shows the password. Use https://.")]
    : [];
}

export function checkRegistries({ registries }: Spec): Finding[] {
  return Object.entries(registries).flatMap(([name, registry]) => {
    const path = pathText(["registries", name]);
    const empty = Object.values(registry).every((value) => value === undefined);
    return [
      ...(empty ? [error("invalid-setting", path, "Give it a mirror, or a username and a password.")] : []),
      ...checkLogin(path, registry),
      ...loginInClear(`${path}.mirror`, registry.mirror, registry.password),
    ];
  });
}

/** The stack writes these, or empties them before a machine joins. */
const ownPath =
  /^\/(etc\/kubernetes|var\/lib\/(kubelet|kubeadm-aws|etcd|containerd)|proc|sys|dev)\/|^\/etc\/ssh\/kubeadm_aws/;

const neededSysctl = /^net[./](ipv4[./](ip_forward|conf[./]all[./]forwarding)|bridge[./]bridge-nf-call-iptables)$/;

export function checkSetup(spec: Spec): Finding[] {
  const all = [
    ["setup", spec.setup] as const,
    ...listPools(spec).map(([path, { setup }]) => [`${path}.setup`, setup] as const),
  ];
  const findings = all.flatMap(([path, setup]) => [
    ...Object.keys(setup?.files ?? {})
      .filter((file) => ownPath.test(file))
      .map((file) =>
        error("setup-conflict", `${path}.files`, `The cluster writes or empties ${file}. Use another path.`),
      ),
    ...Object.entries(setup?.sysctls ?? {})
      .filter(([name, value]) => neededSysctl.test(name) && value !== "1")
      .map(([name]) =>
        error("setup-conflict", `${path}.sysctls`, `Pods have no network unless ${name} is 1. Remove it.`),
      ),
    ...(setup?.packages ?? [])
      .filter((name) => /^(kube(adm|let|ctl)|containerd\.io|docker-ce)(=|$)/.test(name))
      .map((name) =>
        error(
          "setup-conflict",
          `${path}.packages`,
          `${name} would take the place of what the stack installs. Remove it.`,
        ),
      ),
  ]);
  // They share one Secret with the setups that they replace, and a Secret holds 1 MiB.
  const scaling = Object.values(spec.workers).flatMap((pool) =>
    pool.scaling ? JSON.stringify(setupOf(spec, pool) ?? "") : [],
  );
  const tooMuch = Buffer.byteLength([...new Set(scaling)].join("")) > 300_000;
  const message = "The setups of the scaling pools are over 300 KB together. Have a command download what is large.";
  return distinct([...findings, ...(tooMuch ? [error("scaling-unsupported", "setup", message)] : [])]);
}

/** A machine needs these before it can ask the cluster for anything. */
export function userDataRoom(spec: Spec): Finding[] {
  if (!spec.proxy && spec.trustedCertificates.length === 0) return [];
  const files = hostFiles(spec, "");
  const findings = Object.values(spec.workers).flatMap(({ scaling, kubelet }) => {
    const size = scaling ? gzipSync(strToU8(JSON.stringify([files, kubelet.extraArgs]))).length : 0;
    const message =
      "With `proxy`, this goes into a scaling pool's user data, and is too large for it. Name only the root CAs, " +
      "or put the others in an image of your own, or give each pool a count.";
    return size > spareUserData ? error("scaling-unsupported", "trustedCertificates", message) : [];
  });
  return distinct(findings);
}

export function keyRegion({ kmsKeyArn }: Spec, region: string): Finding[] {
  const own = kmsKeyArn?.split(":")[3] ?? region;
  if (own === region) return [];
  return [
    error("key-region", "kmsKeyArn", `The key is in ${own}, and EBS and S3 use only one in ${region}. Use one there.`),
  ];
}
