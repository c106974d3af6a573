// Every setting, with its default and its documentation. `npm run docs` makes the docs and the types from it.
import { z } from "zod";
import { addons, argocd, flannel } from "./addon-settings";
import { alerts, backups, recoveryBundle, restore } from "./backup-settings";
import { charts } from "./chart-settings";
import {
  cidrs,
  counter,
  duration,
  flag,
  hostName,
  kubernetesVersion,
  mirror,
  name,
  san,
  tags,
  text,
  whole,
} from "./fields";
import { defaultShutdownDelaySeconds } from "./health";
import { proxy, registries, setup, trustedCertificates } from "./host-settings";
import { iam, keys, kmsKeyArn, oidc, podIdentity } from "./identity-settings";
import { controlPlane, defaultPool, image, slots, workers } from "./machine-settings";
import { effect, inPlace, inPlaceUnlessScaling, noEffect, restarts } from "./meta";
import { bastion, network } from "./network-settings";
import { outside } from "./outside";

const api = z.strictObject({
  extraSans: z
    .array(san, { error: "Use a list of names and addresses." })
    .default([])
    .describe("More names and addresses for the API servers' certificates.")
    .meta(inPlace),
  allowedCidrs: cidrs.default([]).describe("Ranges that may reach the API but not SSH.").meta(noEffect),
  dnsName: hostName
    .optional()
    .describe("A name for the endpoint that users reach. It becomes a SAN and the `apiEndpoint` output.")
    .meta(inPlace),
  hostedZoneId: text(/^[A-Z0-9]{1,32}$/, "Use the id of a Route 53 hosted zone, such as Z0123456789ABCDEFGHIJ.")
    .optional()
    .describe("The Route 53 zone in which the stack makes the record for `dnsName`. Public, unless access is `vpn`.")
    .meta({ ...outside("hostedZone"), ...inPlace }),
  // The waits on a control plane leave room for no more than this.
  shutdownDelaySeconds: whole(0, 120)
    .default(defaultShutdownDelaySeconds)
    .describe(
      "How long a stopping API server goes on serving, so that the load balancers can turn away from it. Each restart " +
        "takes this much longer.",
    )
    .meta(restarts),
  oidc: oidc.optional(),
});

const certificates = z.strictObject({
  lifetime: duration("10m", "365d")
    .default("365d")
    .describe(
      "How long new certificates of nodes and of the kubeconfig last, from `10m` to `365d`. Control planes renew after a third of " +
        "it, which restarts them in turn.",
    )
    .meta(restarts),
});

const mirrors = z.strictObject({
  packages: mirror
    .optional()
    .describe("Stands in for `https://pkgs.k8s.io` on new machines, in upgrades and for `converge`.")
    .meta(inPlace),
  images: mirror
    .optional()
    .describe("A registry that new machines try first for every image.")
    .meta(effect("Running machines keep theirs.")),
  charts: mirror
    .optional()
    .describe("A Helm repository that holds `flannel`, `argo-cd` and the charts of `addons`.")
    .meta(effect("A change upgrades their Helm releases.")),
});

const override = z
  .strictObject({
    code: name(/^[a-z][a-z0-9-]*$/, "Use a finding's code, such as ssh-open.").describe("The finding's code."),
    path: text(/\S/, "Use the finding's path, such as adminCidrs.").describe("The finding's path, exactly as printed."),
  })
  .meta({ title: "Override" });

const checks = z.strictObject({
  ignore: z
    .array(override, { error: "Use a list of { code, path }." })
    .default([])
    .describe("Findings to override. `docs/checks.md` lists the codes, and says which cannot be overridden."),
  networkTest: flag
    .default(true)
    .describe(
      "Whether `up` tests pods, Services and DNS before it drains a machine, and at its end. Turn it off for an edit " +
        "that the test itself blocks, such as removing a chart that breaks it.",
    ),
});

export const settingsSchema = z.strictObject({
  kubernetesVersion: kubernetesVersion
    .describe("The exact Kubernetes version, 1.33.0 or newer.")
    .meta(
      effect(
        "Raising it, by at most one minor version, upgrades the control planes in place and replaces the workers.",
      ),
    ),
  adminCidrs: cidrs
    .min(1, { error: "Add the address that Pulumi runs from, such as [203.0.113.7/32]." })
    .describe(
      "Ranges that may reach SSH and the API. Pulumi must run from one of them, or through `npm run cluster -- up`. " +
        "With `network.access: vpn`, `network.peerCidrs` take their place.",
    )
    .meta(noEffect),
  network: network.prefault({}).describe("The VPC, the address ranges and the ways in."),
  bastion: bastion
    .prefault({})
    .describe("The way to the SSH of private nodes.")
    .meta(effect("A change replaces the bastion, and no node.")),
  sessionManager: flag
    .optional()
    .describe(
      "Lets AWS Session Manager open a shell on the nodes. By default it is on for private nodes and with `network.access: vpn`.",
    )
    .meta(inPlace),
  api: api.prefault({}).describe("The Kubernetes API's names, and who may reach it."),
  certificates: certificates.prefault({}).describe("The certificates of the nodes and of the kubeconfig."),
  keys: keys.prefault({}),
  podIdentity: podIdentity.prefault({}),
  controlPlane: controlPlane.prefault({}).describe("The machines that run etcd and the API servers."),
  workers: workers.prefault({ [defaultPool]: {} }),
  image: image.prefault({}).describe("What the machines boot."),
  slots: slots.default({}),
  flannel: flannel.prefault({}).describe("The pod network."),
  networkPolicy: flag
    .default(true)
    .describe("Enforces NetworkPolicies, with kube-router beside flannel. Turn it off if you run another enforcer.")
    .meta(inPlaceUnlessScaling),
  argocd: argocd.prefault({}).describe("Argo CD, and what it deploys."),
  charts: charts.default({}),
  addons: addons.prefault({}).describe("Load balancers, volumes and metrics."),
  backups: backups.prefault({}).describe("Snapshots of etcd.").meta(inPlace),
  alerts: alerts.prefault({}).describe("Who is told when the cluster is unwell.").meta(noEffect),
  restore,
  recoveryBundle,
  converge: counter
    .default(0)
    .describe("Raise it to undo changes made by hand to the nodes' software and configuration.")
    .meta(restarts),
  mirrors: mirrors.prefault({}).describe("Your own sources of packages, images and charts."),
  proxy: proxy.optional(),
  trustedCertificates,
  registries,
  setup: setup.optional().describe("What each machine is given once, before it joins."),
  kmsKeyArn,
  iam: iam.prefault({}),
  tags: tags
    .default({})
    .describe("Added to every AWS resource of the stack that takes tags, and to disks and volumes.")
    .meta(inPlace),
  deletionProtection: flag
    .default(false)
    .describe("Makes `pulumi destroy` fail before it removes anything. Apply a change of it by `pulumi up`.")
    .meta(noEffect),
  checks: checks.prefault({}).describe("What the preview and `up` test.").meta(noEffect),
});

/** Settings that have been validated, with every default filled in. */
export type Spec = z.output<typeof settingsSchema> & {
  /** Those of these two settings that were not written at all. */
  unwritten?: ("controlPlane" | "workers")[];
  /** Only in a preview: the settings whose Outputs are not known yet. */
  standIns?: StandIn[];
};

export interface StandIn {
  path: string;
  /** Empty where the last value stands in. */
  madeUp: string[];
}

/** Whether any text in `value` was made up. */
export function holdsStandIn({ standIns = [] }: Pick<Spec, "standIns">, value: unknown): boolean {
  return standIns.some(({ madeUp }) => madeUp.some((text) => JSON.stringify(value)?.includes(text)));
}

/** Whether the setting is not known, so that nothing can be judged by it. */
export function isWaiting({ standIns = [] }: Pick<Spec, "standIns">, setting: string): boolean {
  return standIns.some(({ path }) => path === setting);
}
