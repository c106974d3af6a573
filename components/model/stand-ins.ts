// What a preview shows for a setting whose Output is not known yet. Where there is a last value it shows that, because
// resources are named after such values, and any other would look like a deletion.
import { z } from "zod";
import { wholeMap } from "./chart-values";
import { distinct, error, type Finding, unknown } from "./findings";
import { isHelmValues, mapInputs, outsideOf, type SettingInput } from "./inputs";
import { type Outside, unwrap } from "./meta";
import { child, type Path, pathText } from "./paths";
import type { ClusterRecord } from "./record";
import type { StandIn } from "./settings";

export interface Filled {
  settings: unknown;
  standIns: StandIn[];
  /** One for each setting that is not known. */
  waiting: Finding[];
}

/** An item of a list counts as its list. */
const settingOf = ({ path, list }: SettingInput): Path => (list ? path.slice(0, -1) : path);

function earlierValue(input: SettingInput, { applied, network }: ClusterRecord): unknown {
  const earlier = { ...applied, network: { ...applied?.network, existing: network?.existing } };
  const setting = settingOf(input);
  if (setting.at(-3) !== "openPorts") return setting.reduce(child, earlier);
  // A port can have moved in its list.
  const ports = (open: unknown): string => ["port", "toPort", "protocol"].map((key) => child(open, key)).join();
  const before = setting.slice(0, -2).reduce(child, earlier) as unknown[] | undefined;
  return child(
    before?.find((open) => ports(open) === ports(input.section)),
    "from",
  );
}

function describe(input: SettingInput, outside: Outside, remembered: boolean, record: ClusterRecord): Finding {
  const [path, what] = [pathText(settingOf(input)), `${input.list ? "An item" : "It"} is not known yet`];
  if (!remembered && outside.namesResources && record.network && !record.applied) {
    const why =
      "no finished `up` has recorded its last value, so this preview would show deletions that may not happen";
    const fix = "First run `pulumi up` without the change that it waits for, or run it with --skip-preview.";
    return error("last-value-unknown", path, `${what}, and ${why}. ${fix}`);
  }
  const shown = remembered
    ? `shows its last value. If it turns out different: ${input.effect}`
    : "takes it for a new value.";
  const checks = `\`pulumi up\` builds on it only once it has checked ${outside.waits ?? "its form"}.`;
  return unknown("waiting-setting", path, `${what}, so the preview ${shown} ${checks}`);
}

/**
 * Fills in every Output that is left in `settings`, but for secrets and single Helm values, which stay as they are.
 * A list that is not known at all is taken for so many `subnets`, or for one of anything else.
 */
export function fillUnknown(settings: unknown, record: ClusterRecord = {}, subnets = 3): Filled {
  const standIns: StandIn[] = [];
  const waiting: Finding[] = [];
  const taken = new Map<unknown[], unknown[]>();
  let count = 0;

  /** An item of a list takes the first of the earlier ones that the list no longer has. */
  const lastValue = (input: SettingInput): unknown => {
    const [{ schema, list }, before] = [input, earlierValue(input, record)];
    if (!Array.isArray(before)) return list ? undefined : before;
    if (!list) return before.length > 0 ? before : undefined;
    const kept = taken.get(list) ?? list.map((item) => typeof item === "string" && z.safeParse(schema, item).data);
    const item: unknown = before.find((each) => !kept.includes(each));
    taken.set(list, [...kept, item]);
    return item;
  };

  const filled = mapInputs(settings, (input) => {
    if (isHelmValues(input.schema)) return { [wholeMap]: input.value };
    const outside = outsideOf(input.schema);
    if (!outside) return input.value;
    const last = outside.fresh ? undefined : lastValue(input);
    const isList = unwrap(input.schema) instanceof z.ZodArray;
    const length = last !== undefined ? 0 : isList && input.path.includes("existing") ? subnets : 1;
    const madeUp = Array.from({ length }, () => outside.standIn(++count));
    standIns.push({ path: pathText(input.path), madeUp });
    waiting.push(describe(input, outside, last !== undefined, record));
    return last ?? (isList ? madeUp : madeUp[0]);
  });
  return { settings: filled, standIns, waiting: distinct(waiting) };
}
