// Settings that a program gives as Outputs or promises.
import { z } from "zod";
import { metaOf, type Outside, type Schema, unwrap } from "./meta";
import type { Path } from "./paths";
import { settingsSchema } from "./settings";
import { fieldOf, isMap } from "./tidy";

export interface SettingInput {
  path: Path;
  schema: Schema;
  /** The Output or promise. */
  value: unknown;
  effect?: string;
  /** The list that it is an item of, and the nearest map that holds it. */
  list?: unknown[];
  section?: object;
}

function isDeferred(value: unknown): boolean {
  return value instanceof Promise || (Object(value) as Record<string, unknown>).__pulumiOutput === true;
}

/** A copy of the settings, with what `replace` gives in the place of each Output or promise. */
export function mapInputs(settings: unknown, replace: (input: SettingInput) => unknown): unknown {
  const walk = (place: SettingInput): unknown => {
    const { path, value, section } = place;
    const [schema, { effect = place.effect }] = [unwrap(place.schema), metaOf(place.schema)];
    if (isDeferred(value)) return replace({ ...place, effect });
    if (schema instanceof z.ZodUnion) {
      const map = schema.options.find((option) => option instanceof z.ZodObject);
      return map ? walk({ ...place, schema: map, effect }) : value;
    }
    if (schema instanceof z.ZodArray && Array.isArray(value)) {
      const around = { schema: schema.element, effect, list: value, section };
      return value.map((item: unknown, index) => walk({ ...around, path: [...path, index], value: item }));
    }
    if (!(schema instanceof z.ZodObject || schema instanceof z.ZodRecord) || !isMap(value)) return value;
    const entries = Object.entries(value).map(([written, inner]) => {
      const [key, field] = fieldOf(schema, written);
      return [
        written,
        field ? walk({ schema: field, path: [...path, key], value: inner, effect, section: value }) : inner,
      ];
    });
    return Object.fromEntries(entries);
  };
  return walk({ schema: settingsSchema, path: [], value: settings });
}

/** Of the setting itself or, for a list, of its items. */
export function outsideOf(wrapped: Schema): Outside | undefined {
  const schema = unwrap(wrapped);
  return metaOf(schema instanceof z.ZodArray ? schema.element : wrapped).outside;
}

/** Whether it is a map of Helm values that may be one Output. */
export function isHelmValues(wrapped: Schema): boolean {
  return metaOf(wrapped).wholeInput === true;
}
