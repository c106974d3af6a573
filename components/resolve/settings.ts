// From what a program gives a Cluster to settings that are valid and plain.
import type * as pulumi from "@pulumi/pulumi";
import { checkSettings } from "../checks";
import { withoutIgnored } from "../checks/ignore";
import { namedZones } from "../checks/unknown-vpc";
import { error, type Finding } from "../model/findings";
import { parseSettings } from "../model/parse";
import type { ClusterRecord } from "../model/record";
import type { Spec } from "../model/settings";
import { type Filled, fillUnknown } from "../model/stand-ins";
import { report } from "../report";
import { type Arrived, awaitInputs, type Given } from "./inputs";
import { readRecord } from "./record";

export interface Resolved extends Pick<Arrived, "sources"> {
  spec: Spec;
  /** Only in a preview: the settings that are not known yet, and an Output that is not. */
  waiting: string[];
  unknown?: pulumi.Output<unknown>;
  /** Whether the subnets come from Outputs, and so may still be getting their routes. */
  routesMayFollow: boolean;
}

// Load balancers are named after the cluster. AWS allows them 32 characters, and no "internal-" at the start.
const clusterName = /^(?!internal(-|$))[a-z]([-a-z0-9]{0,13}[a-z0-9])?$/;

function judge(name: string, { settings, standIns }: Filled): { spec?: Spec; findings: Finding[] } {
  const { spec, findings } = checkSettings(settings, new Date(), standIns);
  const fix = 'Name the Cluster with up to 15 lower-case letters, digits and inner hyphens, not "internal" first.';
  return { spec, findings: clusterName.test(name) ? findings : [error("cluster-name", "name", fix), ...findings] };
}

/** Throws for what is wrong whatever the Outputs turn out to be, before the resources that they come from are made. */
export function refuseEarly(name: string, { settings }: Given): void {
  const { spec, findings } = judge(name, fillUnknown(settings));
  if (withoutIgnored(findings, spec).some(({ severity }) => severity === "error")) report(findings, spec);
}

/** Three subnets are what most clusters have, unless they ask for more zones. */
function fillFrom(record: ClusterRecord, settings: unknown): Filled {
  const { spec } = parseSettings(fillUnknown(settings).settings);
  return fillUnknown(settings, record, Math.max(3, spec ? namedZones(spec).length : 0));
}

/** Rejects with an error that lists every problem. */
export async function resolveSettings(
  name: string,
  clusterId: string,
  given: Given,
  opts: pulumi.InvokeOptions,
): Promise<Resolved> {
  const { settings, unknown, sources } = await awaitInputs(given);
  const filled = unknown.length > 0 ? fillFrom(await readRecord(clusterId, opts), settings) : fillUnknown(settings);
  const { spec, findings } = judge(name, filled);
  report([...filled.waiting, ...findings], spec);
  if (!spec) throw new RangeError("Settings were refused without a finding.");
  return {
    spec,
    sources,
    waiting: [...new Set(filled.waiting.map(({ path }) => path))],
    unknown: unknown[0],
    routesMayFollow: [...given.awaited.values()].some(({ path }) => path.startsWith("network.existing")),
  };
}
