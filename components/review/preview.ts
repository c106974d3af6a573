// What `pulumi preview` tells its reviewer.
import { isDeepStrictEqual } from "node:util";
import { publicSettings } from "../model/applied";
import { bastionOf, listMachines } from "../model/machines";
import { parseSettings } from "../model/parse";
import { type ClusterRecord, pendingRestore } from "../model/record";
import type { Spec } from "../model/settings";
import { changesOf, type Layout } from "./changes";
import { costOf } from "./cost";
import { costNotes, costSentence } from "./cost-words";
import { effectsOf, machineSentences } from "./machine-words";
import { settingsDiff } from "./settings-diff";

export interface Edit {
  spec: Spec;
  zones: string[];
  region: string;
  record?: ClusterRecord;
  /** Text that must not be shown. */
  secrets: string[];
  /** Undefined while a Helm value is not known. */
  releasesDigest?: string;
  /** The settings that are not known yet. */
  waiting?: string[];
}

/** As the record has it, so that a hidden secret is no difference. */
export function publicLayout({ spec: given, zones, secrets }: Pick<Edit, "spec" | "zones" | "secrets">): Layout {
  const spec = parseSettings(publicSettings(given, secrets)).spec ?? given;
  return { spec, zones, machines: listMachines(spec, zones) };
}

/** The cluster as the last `up` that finished left it. What is a secret now may not have been one then. */
export function appliedLayout({ applied, network }: ClusterRecord, secrets: string[]): Layout | undefined {
  return applied && network && publicLayout({ spec: applied, zones: network.zones, secrets });
}

function bastionChange(before: Layout, after: Layout): string[] {
  const [old, now] = [before, after].map(({ spec, zones }) => bastionOf(spec, zones)?.name);
  return old === now ? [] : [`${!old ? "Create" : now ? "Replace" : "Remove"} the bastion.`];
}

/** Nothing if the settings and the releases are those of the last `up` that finished. */
export function describeEdit({ waiting = [], ...edit }: Edit): string[] {
  const caveat = `Not known until \`pulumi up\`, which may then change more: ${waiting.join(", ")}.`;
  const madeUp = edit.spec.standIns?.flatMap((standIn) => standIn.madeUp) ?? [];
  // The last first, since its text may start with an earlier one's.
  const shown = (line: string): string =>
    madeUp.reduceRight((text, one) => text.replaceAll(one, "(not known yet)"), line);
  return [...describeKnown(edit).map(shown), ...(waiting.length > 0 ? [caveat] : [])];
}

function describeKnown(edit: Edit): string[] {
  const { spec, record = {}, region, secrets, releasesDigest } = edit;
  const [before, after] = [appliedLayout(record, secrets), publicLayout(edit)];
  const [then, now] = [before && costOf(before, region), costOf(after, region)];
  const cost = [costSentence(now, then), ...costNotes(now, then)];
  if (!before && record.kubernetes)
    return ["What changes is not listed, because no `up` has recorded its settings yet. The next one does.", ...cost];
  if (!before) return [...machineSentences(changesOf(before, after)), ...cost];

  const settings = settingsDiff(publicSettings(before.spec, []), publicSettings(after.spec, []));
  const releases = releasesDigest !== undefined && releasesDigest !== record.releases?.digest;
  const hides = !isDeepStrictEqual(publicSettings(spec, secrets), publicSettings(spec, []));
  const caveat = hides ? ["Some settings are secrets. A change of one, and what it does, is not listed here."] : [];
  if (settings.length === 0 && !releases) return caveat;

  // An id that has been restored does nothing when it is set again.
  const restore = pendingRestore(spec, record) ? undefined : after.spec.restore;
  const changes = changesOf({ ...before, spec: { ...before.spec, restore } }, after);
  const machines = [
    ...machineSentences(changes.filter(({ change }) => change !== "keep")),
    ...bastionChange(before, after),
  ];
  return [
    ...(machines.length > 0 ? machines : ["No machine changes."]),
    ...effectsOf(changes),
    ...(releases ? ["A Helm release changes. `pulumi preview --diff` shows its values."] : []),
    ...cost,
    ...settings,
    ...caveat,
  ];
}
