import { parseSettings, type Parsed } from "../spec/parse";
import { checkAddons } from "./addons";
import { checkMachines } from "./machines";
import { checkRanges } from "./ranges";
import { checkVersion } from "./version";

/** Everything that can be judged from the settings alone. */
export function checkSettings(settings: unknown): Parsed {
  const { spec, findings: invalid } = parseSettings(settings);
  if (!spec) return { findings: invalid };
  // Where a default stands in for an invalid setting, a finding about that default would only confuse.
  const conflicts = [checkVersion, checkRanges, checkMachines, checkAddons]
    .flatMap((check) => check(spec))
    .filter(({ path, message }) => !invalid.some((bad) => path.startsWith(bad.path) || message.includes(bad.path)));
  return { spec, findings: [...invalid, ...conflicts] };
}
