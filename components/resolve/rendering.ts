// Renders the cluster's releases for a preview or an update, where values may be outputs.
import * as pulumi from "@pulumi/pulumi";
import { releasesDigest } from "../checks/charts/digest";
import { holdsSecret } from "../checks/charts/placeholders";
import { type Hidden, type Rendered, renderReleases } from "../checks/charts/render";
import type { Values } from "../model/chart-values";
import { sealed } from "../model/fields";
import { listReleases, type ReleaseSpec } from "../model/releases";
import { holdsStandIn, type Spec } from "../model/settings";
import { isMap } from "../model/tidy";
import { peek } from "../peek";

/** A switch is left as it is: it has no text, and decides which objects there are. */
async function seal(value: unknown): Promise<unknown> {
  if (Array.isArray(value)) return Promise.all(value.map(seal));
  if (!pulumi.Output.isInstance(value) && isMap(value)) return sealValues(value);
  const output = pulumi.output(value);
  const plain = await peek(output);
  return typeof plain !== "boolean" && (await pulumi.isSecret(output)) ? sealed : plain;
}

async function sealValues(values: Values): Promise<Values> {
  const entries = Object.entries(values).map(async ([key, value]) => [key, await seal(value)] as const);
  return Object.fromEntries(await Promise.all(entries));
}

async function reveal({ values }: ReleaseSpec): Promise<Values | undefined> {
  const output = pulumi.output(values);
  return (await pulumi.isSecret(output)) ? peek(output) : undefined;
}

async function valuesOf({ values }: ReleaseSpec): Promise<Values | Hidden> {
  return (await peek(pulumi.output(values))) ? sealValues(values) : "unknown";
}

/** Values that are not known yet may turn out to be secret. */
export async function releasesWithSecrets(spec: Spec): Promise<ReleaseSpec[]> {
  const releases = listReleases(spec);
  const values = await Promise.all(releases.map(valuesOf));
  return releases.filter((_, i) => values[i] === "unknown" || holdsSecret(values[i]));
}

/** It has arrived once all values have. */
export function digestReleases(spec: Spec): pulumi.Output<string> {
  const releases = listReleases(spec);
  const digest = pulumi.all(releases.map(({ values }) => pulumi.output(values))).apply((all) =>
    releasesDigest(
      releases.map((release, i) => ({ ...release, values: all[i] ?? {} })),
      ".",
    ),
  );
  return pulumi.unsecret(digest);
}

async function withLogin(release: ReleaseSpec): Promise<ReleaseSpec> {
  const { username, password } = release;
  const login = password && (await peek(pulumi.output({ username, password } as Record<string, string>)));
  return { ...release, ...login };
}

/** However long the resources take that the values come from. */
export async function renderCharts(spec: Spec): Promise<Rendered> {
  const releases = await Promise.all(listReleases(spec).map(withLogin));
  // First, so that this wait does not use up helm's time.
  await Promise.all(releases.map(valuesOf));
  return renderReleases(releases, {
    kubernetesVersion: spec.kubernetesVersion,
    folder: ".",
    valuesOf: (release) => (holdsStandIn(spec, [release.chart, release.repo]) ? "unknown" : valuesOf(release)),
    reveal,
  });
}

/**
 * Whether the values arrive soon enough to be judged before any resource is registered. One may come from a slow
 * resource. The answer decides only when the verdict comes, and not what it is.
 */
export async function valuesAreAtHand(spec: Spec): Promise<boolean> {
  let timer: NodeJS.Timeout | undefined;
  const late = new Promise<boolean>((resolve) => (timer = setTimeout(resolve, 5000, false)));
  const arrived = Promise.all(listReleases(spec).map(valuesOf)).then(() => true);
  const atHand = await Promise.race([arrived, late]).finally(() => clearTimeout(timer));
  const cycle = "It never will if it comes from this cluster's own outputs, which wait for the charts.";
  if (!atHand)
    void pulumi.log.info(`A chart's value has not arrived yet. No machine is drained until it is judged. ${cycle}`);
  return atHand;
}
