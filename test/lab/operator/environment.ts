// The environment of everything in the lab. It starts empty, so that no real credential or proxy gets in.
import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { ENDPOINT } from "../cloud/api";
import { debianProgram } from "../image/programs";
import { CACHE, type Installed, LAB, LOGS, STATE } from "../paths";
import type { Part, RealParts } from "../real-parts";

const BIN = join(STATE, "bin");
const HOME = join(STATE, "home");
const PLUGINS: Part[] = [
  ...(["nodejs", "python", "go", "yaml"] as const).map((name) => `pulumi-language-${name}` as const),
  "pulumi-command",
  "pulumi-kubernetes",
];

/** Makes the folders and commands that `environment` names. */
export function furnish({ tools, debian }: Installed, real: RealParts): void {
  for (const folder of [BIN, HOME, LOGS, ...["backend", "git", "tmp"].map((name) => join(STATE, name))]) {
    mkdirSync(folder, { recursive: true });
  }
  const programs = [
    ...(real.pulumi ?? [join(tools, "bin/pulumi")]),
    ...PLUGINS.flatMap((part) => real[part] ?? []),
    ...["kubectl", "helm", "argocd"].map((name) => join(tools, "bin", name)),
  ];
  for (const program of programs) symlinkSync(program, join(BIN, basename(program)));
  symlinkSync(process.execPath, join(BIN, "node"));
  const etcdctl = debianProgram(debian, "programs/usr/bin/etcdctl").map((word) => `'${word}'`);
  writeFileSync(join(BIN, "etcdctl"), `#!/bin/sh\nexec ${etcdctl.join(" ")} "$@"\n`, { mode: 0o755 });
}

export function environment({ tools }: Installed): NodeJS.ProcessEnv {
  const passed = Object.entries(process.env).filter(([name]) => /^(CI|TERM|LAB_.*)$/.test(name));
  return {
    ...Object.fromEntries(passed),
    // A real plugin in BIN hides its stand-in.
    PATH: [join(LAB, "bin"), BIN, join(LAB, "plugins/bin"), process.env.PATH].join(":"),
    HOME,
    LANG: "C.UTF-8",
    TMPDIR: join(STATE, "tmp"),
    LAB_CACHE: CACHE,
    LAB_GIT_DIR: join(STATE, "git"),
    KUBECONFIG: join(STATE, "kubeconfig"),
    HELM_CACHE_HOME: join(HOME, "helm/cache"),
    HELM_CONFIG_HOME: join(HOME, "helm/config"),
    HELM_DATA_HOME: join(HOME, "helm/data"),
    TF_PROVIDER_DIR: join(tools, "plugins"),
    PULUMI_HOME: join(HOME, ".pulumi"),
    PULUMI_BACKEND_URL: `file://${join(STATE, "backend")}`,
    PULUMI_CONFIG_PASSPHRASE: "lab",
    PULUMI_SKIP_UPDATE_CHECK: "true",
    PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION: "true",
    AWS_ENDPOINT_URL: ENDPOINT,
    AWS_ACCESS_KEY_ID: "lab",
    AWS_SECRET_ACCESS_KEY: "lab",
    AWS_REGION: "us-east-1",
    AWS_DEFAULT_REGION: "us-east-1",
    AWS_EC2_METADATA_DISABLED: "true",
    NPM_CONFIG_UPDATE_NOTIFIER: "false",
  };
}
