// From stack files to everything that the report says.
import { checkSettings } from "../../../components/checks";
import { holdsSecret } from "../../../components/checks/charts/placeholders";
import type { Rendered } from "../../../components/checks/charts/render";
import { checkReleases } from "../../../components/checks/charts/verdict";
import { releasesDigest } from "../../../components/checks/charts/digest";
import { withoutEchoes } from "../../../components/checks/echoes";
import { withoutIgnored } from "../../../components/checks/ignore";
import { type Finding, unknown } from "../../../components/model/findings";
import { parseSettings, wasRead } from "../../../components/model/parse";
import { listReleases } from "../../../components/model/releases";
import { asWarning, keepsCapacity } from "../../../components/review/capacity";
import { changesOf, decidesMachines, type Layout, type MachineChange } from "../../../components/review/changes";
import { type Cost, costOf } from "../../../components/review/cost";
import { instanceTypes, priceList } from "../../../components/review/instance-types";
import type { Manifests } from "./manifests";
import { readPrevious } from "./previous";
import { cpuQuotaOffline, placeOffline } from "./region";
import { removedReleases } from "./releases";
import type { StackFile } from "./stack-file";

export interface Review {
  findings: Finding[];
  /** Empty if the settings that decide them cannot be read. */
  machines: MachineChange[];
  cost: Cost;
  previousCost?: Cost;
  /** Whether a count of zones was taken to mean the region's first ones. */
  zonesAssumed: boolean;
}

export interface Inputs {
  stack: StackFile;
  previous?: StackFile;
  manifests?: Manifests;
  charts?: Rendered;
  today?: Date;
}

const unknownCost: Cost = { monthlyUsd: null, items: [] };
const ofZones = new Set(["unknown-zone", "slot-zone", "zones-assumed"]);
const severities = ["error", "warning", "unknown"];

/** The review of files that give nothing more than these findings. */
export function onlyFindings(findings: Finding[]): Review {
  const sorted = findings.toSorted((a, b) => severities.indexOf(a.severity) - severities.indexOf(b.severity));
  return { findings: sorted, machines: [], cost: unknownCost, zonesAssumed: false };
}

export function review({ stack, previous: given, manifests, charts, today }: Inputs): Review {
  const parsed = checkSettings(stack.settings, today);
  const { spec } = parsed;
  const imported = ({ code, path }: Finding): boolean =>
    stack.imports &&
    code === "invalid-setting" &&
    ["kubernetesVersion", "adminCidrs"].includes(path) &&
    !(path in stack.settings);
  const findings = [...stack.findings, ...parsed.findings.filter((finding) => !imported(finding))];
  // The machines would be those of the defaults.
  if (!spec || findings.some(({ code }) => code === "unread-setting")) return onlyFindings(findings);

  const previous = given?.empty ? undefined : given;
  const region = stack.region ?? previous?.region ?? priceList.region;
  const before = previous && readPrevious(previous, spec, region, stack.region);
  const after = { spec, ...placeOffline(spec, region, before?.record ?? {}) };
  // A default that stands in for an unread setting is no ground for a finding.
  const zonesRead = stack.region !== undefined && wasRead(parsed, "network.zones");
  const sound = ({ code, path }: Finding): boolean => wasRead(parsed, path) && (zonesRead || !ofZones.has(code));
  const decided = decidesMachines(parsed);
  const harmless =
    previous &&
    before?.layout &&
    keepsCapacity(before.layout, after) &&
    sameReleases([before.layout, previous], [after, stack]);
  // There is no earlier folder to compare the manifests with.
  const workloads = judgeWorkloads(decided ? after : undefined, charts, manifests).map((finding) =>
    harmless && !manifests ? asWarning(finding) : finding,
  );
  const quota = !previous && decided ? cpuQuotaOffline(after, region) : [];
  const ofChange = before ? [...before.findings, ...removedReleases(parseSettings(previous.settings), parsed)] : [];
  const all = [...findings, ...after.findings.filter(sound), ...quota, ...ofChange, ...workloads];

  const result = onlyFindings(withoutIgnored(withoutEchoes(all, spec), spec));
  if (!decided) return result;
  const cost = (layout: Layout | undefined, where: string | undefined): Cost =>
    layout ? costOf(layout, where) : unknownCost;
  return {
    findings: result.findings,
    machines: stack.region && (!before || before.layout) ? changesOf(before?.layout, after) : [],
    cost: cost(after, stack.region),
    ...(previous && { previousCost: cost(before?.layout, previous.region) }),
    zonesAssumed: typeof spec.network.zones === "number",
  };
}

/** An encrypted value may have changed. */
function sameReleases(...sides: [Layout, StackFile][]): boolean {
  const digests = sides.map(([{ spec }, { root }]) => releasesDigest(listReleases(spec), root));
  return new Set(digests).size === 1 && !sides.some(([{ spec }]) => holdsSecret(listReleases(spec)));
}

function judgeWorkloads(layout: Layout | undefined, charts?: Rendered, manifests?: Manifests): Finding[] {
  if (!layout) {
    const message = "They are not judged while the machines are unknown.";
    return manifests ? [unknown("manifests-unread", "--manifests", message)] : [];
  }
  const releases = [charts, manifests].flatMap((source) => source?.releases ?? []);
  const rendered = { releases, findings: charts?.findings ?? [], incomplete: charts?.incomplete ?? [] };
  const findings = checkReleases(layout.spec, layout.machines, (type) => instanceTypes.get(type), rendered);
  return [...(manifests?.findings ?? []), ...findings];
}
