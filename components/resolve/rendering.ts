// Renders the cluster's releases for a preview or an update, where values may be outputs.
import * as pulumi from "@pulumi/pulumi";
import { holdsSecret } from "../checks/charts/placeholders";
import { type Hidden, type Rendered, renderReleases } from "../checks/charts/render";
import type { Values } from "../model/chart-values";
import { sealed } from "../model/fields";
import { listReleases, type ReleaseSpec } from "../model/releases";
import type { Spec } from "../model/settings";
import { isMap } from "../model/tidy";
import { peek } from "../peek";

/** An output may be waiting for a resource that takes long, or for this very cluster. */
const patienceMs = 5000;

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
  const read = async (): Promise<Values | Hidden> =>
    (await peek(pulumi.output(values))) ? sealValues(values) : "unknown";
  let timer: NodeJS.Timeout | undefined;
  const late = new Promise<Hidden>((resolve) => (timer = setTimeout(resolve, patienceMs, "unknown")));
  return Promise.race([read(), late]).finally(() => clearTimeout(timer));
}

/** Values that are not known yet may turn out to be secret. */
export async function releasesWithSecrets(spec: Spec): Promise<ReleaseSpec[]> {
  const releases = listReleases(spec);
  const values = await Promise.all(releases.map(valuesOf));
  return releases.filter((_, i) => values[i] === "unknown" || holdsSecret(values[i]));
}

export function renderCharts(spec: Spec): Promise<Rendered> {
  return renderReleases(listReleases(spec), {
    kubernetesVersion: spec.kubernetesVersion,
    folder: ".",
    valuesOf,
    reveal,
  });
}
