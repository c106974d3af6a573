// What the schemas say of a field besides its type. The docs, the editor's help and the other languages all read it.
import { z } from "zod";

export type Schema = z.core.$ZodType;

/** Marks a setting that names something outside the stack, and so may be an Output. */
export interface Outside {
  /** A valid value, for a preview that knows neither this one nor the last. `n` keeps several apart. */
  standIn: (n: number) => string;
  /** What can be checked only once it is known. */
  waits?: string;
  /** Resources are named after it. */
  namesResources?: boolean;
  /** Its last value would mislead the preview, and a new one deletes nothing. */
  fresh?: boolean;
}

export type Meta = {
  description?: string;
  /** What a change does to a live cluster. It holds for the settings inside too, unless they have their own. */
  effect?: string;
  /** The name of its type, where its key would not do. */
  title?: string;
  outside?: Outside;
  /** It may be a secret, and as a setting it may be an Output. */
  secret?: boolean;
  /** A map of Helm values that may be one Output. */
  wholeInput?: boolean;
};

/** The schema without its wrappers for defaults and optional values. */
export function unwrap(schema: Schema): Schema {
  return isWrapper(schema) ? unwrap(schema.unwrap()) : schema;
}

function isWrapper(schema: Schema): schema is z.ZodDefault | z.ZodPrefault | z.ZodOptional {
  return schema instanceof z.ZodDefault || schema instanceof z.ZodPrefault || schema instanceof z.ZodOptional;
}

export function metaOf(schema: Schema): Meta {
  return { ...(isWrapper(schema) && metaOf(schema.unwrap())), ...z.globalRegistry.get(schema) };
}

export const effect = (text: string): Meta => ({ effect: text });

export const inPlace = effect("Changes in place.");
export const inPlaceUnlessScaling = effect("Changes in place, but replaces a scaling pool's machines.");
export const restarts = effect("Changes in place, and restarts the API servers in turn.");
export const replaces = effect("A change replaces the machines.");
export const fixed = effect("Fixed once the cluster exists.");
export const noEffect = effect("A change touches no machine.");
export const upgradesRelease = effect("A change upgrades the Helm release.");
