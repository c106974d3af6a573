// Each setting that differs, by its name, with its old and new value.
import { isDeepStrictEqual } from "node:util";
import { type Path, pathText } from "../model/paths";
import { isMap } from "../model/tidy";

const shown = (value: unknown): string => (value === undefined ? "(not set)" : JSON.stringify(value));

export function settingsDiff(before: unknown, after: unknown, path: Path = []): string[] {
  if (isDeepStrictEqual(before, after)) return [];
  if (!isMap(before) || !isMap(after)) return [`${pathText(path)}: ${shown(before)} => ${shown(after)}`];
  const keys = [...new Set([...Object.keys(before), ...Object.keys(after)])].sort();
  const [old, now] = [before, after].map((map) => new Map(Object.entries(map)));
  return keys.flatMap((key) => settingsDiff(old?.get(key), now?.get(key), [...path, key]));
}
