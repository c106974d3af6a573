// Every setting, with its default and its documentation. docs/settings.md is generated from this file and its parts.
import { z } from "zod";
import { argocd, flannel } from "./addon-settings";
import { backups, recoveryBundle, restore } from "./backup-settings";
import { charts } from "./chart-settings";
import {
  cidrs,
  duration,
  flag,
  hostName,
  kubernetesVersion,
  mirror,
  name,
  san,
  sizedCidr,
  text,
  whole,
  zone,
} from "./fields";
import { controlPlane, image, slots, workers } from "./machine-settings";
import { maxZones, sides } from "./zones";

const zonesFix = `Use a count from 1 to ${maxZones}, or a list of that many zone names, such as [us-east-1a, us-east-1b].`;

const network = z.strictObject({
  vpcCidr: sizedCidr(16, 22)
    .default("10.0.0.0/16")
    .describe("The VPC's range. Each zone's subnet is a 32nd of it. Fixed once the cluster exists."),
  podCidr: sizedCidr(8, 22)
    .default("10.244.0.0/16")
    .describe("Pod addresses; each node takes a /24. Fixed once the cluster exists."),
  serviceCidr: sizedCidr(12, 27).default("10.96.0.0/12").describe("Service addresses. Fixed once the cluster exists."),
  zones: z
    .union([whole(1, maxZones), z.array(zone).min(1, zonesFix).max(maxZones, zonesFix)], { error: zonesFix })
    .default(3)
    .describe(
      "How many availability zones to use, or their names. Each takes one Elastic IP. Zones can be added but not " +
        "removed; adding one spreads the slots again, which replaces the machines that move.",
    ),
  peerCidrs: cidrs
    .default([])
    .describe("VPN or peered ranges that may reach the internal API endpoint and NodePorts. Routing is up to you."),
  secondaryInterface: flag
    .default(false)
    .describe("Gives every node a second network interface, in subnets of its own. Changes in place."),
  advertiseOn: z
    .enum(sides, { error: "Use primary or secondary." })
    .default("primary")
    .describe(
      "The interface that carries the cluster's own traffic. A change moves the nodes in place, one at a time.",
    ),
});

const api = z.strictObject({
  extraSans: z
    .array(san, { error: "Use a list of names and addresses." })
    .default([])
    .describe("More names and addresses for the API servers' certificates. Changes in place."),
  allowedCidrs: cidrs.default([]).describe("Ranges that may reach the API but not SSH."),
  dnsName: hostName
    .optional()
    .describe("A name for the public endpoint. It becomes a SAN and the `apiEndpoint` output."),
  hostedZoneId: text(/^[A-Z0-9]{1,32}$/, "Use the id of a Route 53 hosted zone, such as Z0123456789ABCDEFGHIJ.")
    .optional()
    .describe("A public Route 53 zone in which the stack makes the record for `dnsName`."),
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
  packages: mirror.optional().describe("Stands in for `https://pkgs.k8s.io` on new machines."),
  images: mirror.optional().describe("A registry that new machines try first for every image."),
  charts: mirror.optional().describe("A Helm repository that holds the `flannel` and `argo-cd` charts."),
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
});

export const settingsSchema = z.strictObject({
  kubernetesVersion: kubernetesVersion.describe(
    "The exact Kubernetes version, 1.33.0 or newer. Raising it upgrades the cluster, by at most one minor version.",
  ),
  adminCidrs: cidrs
    .min(1, { error: "Add the address that Pulumi runs from, such as [203.0.113.7/32]." })
    .describe(
      "Ranges that may reach SSH and the API. Pulumi must run from one of them, or through `npm run cluster -- up`.",
    ),
  network: network.prefault({}),
  api: api.prefault({}),
  certificates: certificates.prefault({}),
  controlPlane: controlPlane.prefault({}),
  workers: workers.prefault({ general: {} }),
  image: image.prefault({}),
  slots: slots.default({}),
  flannel: flannel.prefault({}),
  argocd: argocd.prefault({}),
  charts: charts.default({}),
  backups: backups.prefault({}),
  restore,
  recoveryBundle,
  converge: whole(0, 1_000_000)
    .default(0)
    .describe(
      "Raise it to undo changes made by hand to the nodes' software and configuration. Control planes restart in turn.",
    ),
  mirrors: mirrors.prefault({}),
  checks: checks.prefault({}),
});

/** Settings as the user writes them. */
export type Settings = z.input<typeof settingsSchema>;

/** Settings that have been validated, with every default filled in. */
export type Spec = z.output<typeof settingsSchema>;
