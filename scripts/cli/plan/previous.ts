// The cluster that a previous stack file describes. It stands in for the record that a preview reads from AWS.
import { regionChange } from "../../../components/checks/changes";
import { type Finding, unknown } from "../../../components/model/findings";
import { type Parsed, parseSettings, wasRead } from "../../../components/model/parse";
import { type ClusterRecord, recordOf } from "../../../components/model/record";
import type { Spec } from "../../../components/model/settings";
import { zoneCount } from "../../../components/model/zones";
import { decidesMachines, type Layout } from "../../../components/review/changes";
import { placeOffline } from "./region";
import type { StackFile } from "./stack-file";

export interface Previous {
  /** Undefined if the settings that decide the machines cannot be read. */
  layout?: Layout;
  record: ClusterRecord;
  findings: Finding[];
}

const recorded = [
  "kubernetesVersion",
  "network.vpcCidr",
  "network.podCidr",
  "network.serviceCidr",
  "network.zones",
  "network.advertiseOn",
  "network.existing",
];

export function readPrevious(file: StackFile, next: Spec, region: string, nextRegion?: string): Previous {
  const parsed = parseSettings(file.settings);
  const findings = regionChange(file.region, nextRegion);
  const moved = findings.length > 0;
  if (!decidesMachines(parsed) || !recorded.every((path) => wasRead(parsed, path))) findings.push(unread(parsed));
  if (!parsed.spec) return { record: {}, findings };

  // What cannot be read is taken not to change, so that no default is held against the new file.
  const pick = <Value>(path: string, before: Value, now: Value): Value => (wasRead(parsed, path) ? before : now);
  const network = { ...parsed.spec.network };
  const compared = ["vpcCidr", "podCidr", "serviceCidr", "secondaryInterface", "advertiseOn", "existing"] as const;
  for (const key of compared)
    Object.assign(network, { [key]: pick(`network.${key}`, network[key], next.network[key]) });
  if (!moved) network.zones = nameZones(pick("network.zones", network.zones, next.network.zones), next, findings);
  const kubernetesVersion = pick("kubernetesVersion", parsed.spec.kubernetesVersion, next.kubernetesVersion);
  const keys = pick("keys", parsed.spec.keys, next.keys);
  const spec = { ...parsed.spec, network, kubernetesVersion, keys };
  const { generation } = keys;
  const { zones, machines } = placeOffline(spec, file.region ?? region, {});
  return {
    layout: decidesMachines(parsed) ? { spec, zones, machines } : undefined,
    record: {
      // The file does not say which keys were shut out earlier, so only the last are taken to be trusted.
      ...recordOf(spec, moved ? [] : zones, { keysInUse: [Math.max(generation - 1, 0)] }),
      keysInUse: [generation],
      ...(decidesMachines(parsed) ? { applied: spec } : { choices: undefined }),
    },
    findings,
  };
}

/** Where a count becomes a list, only AWS knows which zones were counted. */
function nameZones(before: number | string[], next: Spec, findings: Finding[]): number | string[] {
  const now = next.network.zones;
  if (typeof before !== "number" || typeof now === "number" || zoneCount(now) < before) return before;
  const assumed = [...new Set(now)].sort().slice(0, before);
  const message = `The cluster is taken to be in ${assumed.join(", ")}. \`pulumi preview\` refuses a list that drops a zone.`;
  findings.push(unknown("zones-assumed", "network.zones", message));
  return assumed;
}

function unread({ findings }: Parsed): Finding {
  const paths = findings.slice(0, 5).map(({ path }) => path);
  const why = `these are invalid or encrypted there: ${paths.join(", ")}`;
  return unknown("previous-unread", "--previous", `The change is not judged in full, because ${why}.`);
}
