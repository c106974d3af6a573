// Every setting, with its default and its documentation. docs/settings.md is generated from this file and its parts.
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
import { controlPlane, defaultPool, image, slots, workers } from "./machine-settings";
import { bastion, network } from "./network-settings";

const api = z.strictObject({
  extraSans: z
    .array(san, { error: "Use a list of names and addresses." })
    .default([])
    .describe("More names and addresses for the API servers' certificates. Changes in place."),
  allowedCidrs: cidrs.default([]).describe("Ranges that may reach the API but not SSH."),
  dnsName: hostName
    .optional()
    .describe("A name for the endpoint that users reach. It becomes a SAN and the `apiEndpoint` output."),
  hostedZoneId: text(/^[A-Z0-9]{1,32}$/, "Use the id of a Route 53 hosted zone, such as Z0123456789ABCDEFGHIJ.")
    .optional()
    .describe("The Route 53 zone in which the stack makes the record for `dnsName`. Public, unless access is `vpn`."),
  // The waits on a control plane leave room for no more than this.
  shutdownDelaySeconds: whole(0, 120)
    .default(defaultShutdownDelaySeconds)
    .describe(
      "How long a stopping API server goes on serving, so that the load balancers can turn away from it. Each restart " +
        "takes this much longer. Changes in place, and restarts the API servers in turn.",
    ),
});

const certificates = z.strictObject({
  lifetime: duration("10m", "365d")
    .default("365d")
    .describe(
      "How long new certificates of nodes and of the kubeconfig last, from `10m` to `365d`. Control planes renew after a third of " +
        "it, which restarts them in turn. Changes in place.",
    ),
});

const mirrors = z.strictObject({
  packages: mirror
    .optional()
    .describe("Stands in for `https://pkgs.k8s.io` on new machines, in upgrades and for `converge`."),
  images: mirror.optional().describe("A registry that new machines try first for every image."),
  charts: mirror.optional().describe("A Helm repository that holds `flannel`, `argo-cd` and the charts of `addons`."),
});

const override = z.strictObject({
  code: name(/^[a-z][a-z0-9-]*$/, "Use a finding's code, such as ssh-open.").describe("The finding's code."),
  path: text(/\S/, "Use the finding's path, such as adminCidrs.").describe("The finding's path, exactly as printed."),
});

const checks = z.strictObject({
  ignore: z
    .array(override, { error: "Use a list of { code, path }." })
    .default([])
    .describe("Findings to override. `docs/checks.md` lists the codes, and says which cannot be overridden."),
  networkTest: flag
    .default(true)
    .describe(
      "Whether `up` tests pods, Services and DNS before it drains a machine, and at its end. Turn it off for an edit " +
        "that the test itself blocks, such as removing a chart that breaks it. It changes nothing in the cluster.",
    ),
});

export const settingsSchema = z.strictObject({
  kubernetesVersion: kubernetesVersion.describe(
    "The exact Kubernetes version, 1.33.0 or newer. Raising it upgrades the cluster, by at most one minor version.",
  ),
  adminCidrs: cidrs
    .min(1, { error: "Add the address that Pulumi runs from, such as [203.0.113.7/32]." })
    .describe(
      "Ranges that may reach SSH and the API. Pulumi must run from one of them, or through `npm run cluster -- up`. " +
        "With `network.access: vpn`, `network.peerCidrs` take their place.",
    ),
  network: network.prefault({}),
  bastion: bastion.prefault({}),
  sessionManager: flag
    .optional()
    .describe(
      "Lets AWS Session Manager open a shell on the nodes. By default it is on for private nodes and with `network.access: vpn`.",
    ),
  api: api.prefault({}),
  certificates: certificates.prefault({}),
  controlPlane: controlPlane.prefault({}),
  workers: workers.prefault({ [defaultPool]: {} }),
  image: image.prefault({}),
  slots: slots.default({}),
  flannel: flannel.prefault({}),
  networkPolicy: flag
    .default(true)
    .describe(
      "Enforces NetworkPolicies, with kube-router beside flannel. Turn it off if you run another enforcer. Changes in place.",
    ),
  argocd: argocd.prefault({}),
  charts: charts.default({}),
  addons: addons.prefault({}),
  backups: backups.prefault({}),
  alerts: alerts.prefault({}),
  restore,
  recoveryBundle,
  converge: counter
    .default(0)
    .describe(
      "Raise it to undo changes made by hand to the nodes' software and configuration. Control planes restart in turn.",
    ),
  mirrors: mirrors.prefault({}),
  tags: tags
    .default({})
    .describe("Added to every AWS resource of the stack that takes tags, and to disks and volumes."),
  deletionProtection: flag
    .default(false)
    .describe("Makes `pulumi destroy` fail before it removes anything. Apply a change of it by `pulumi up`."),
  checks: checks.prefault({}),
});

/** Settings as the user writes them. */
export type Settings = z.input<typeof settingsSchema>;

/** Settings that have been validated, with every default filled in. */
export type Spec = z.output<typeof settingsSchema> & {
  /** Those of these two settings that were not written at all. */
  unwritten?: ("controlPlane" | "workers")[];
};
