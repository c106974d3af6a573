// Rendering without the secrets, which are `sealed` in the values.
import { readObjects } from "../../fit/input/objects";
import type { Values } from "../../model/chart-values";
import { sealed } from "../../model/fields";
import type { ReleaseSpec } from "../../model/releases";
import { isMap } from "../../model/tidy";
import { Unrendered } from "./helm";

type Render = (values: Values) => Promise<unknown[]>;

// Both pass for a password or a base64 key. The second is also a small number, since `int` makes 0 of any word.
const [word, number] = ["placeholder".padEnd(32, "x"), "7".padStart(32, "0")];

export function holdsSecret(value: unknown): boolean {
  return value === sealed || (typeof value === "object" && value !== null && Object.values(value).some(holdsSecret));
}

/** Without a placeholder, the secrets are left out. */
function filled(values: Values, placeholder?: string): Values {
  const fill = (value: unknown): unknown => {
    if (Array.isArray(value)) return value.map(fill).filter((item) => item !== undefined);
    return isMap(value) ? filled(value, placeholder) : value === sealed ? placeholder : value;
  };
  const entries = Object.entries(values).map(([key, value]) => [key, fill(value)] as const);
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
}

/** Such as a checksum of the secret. The fit check reads only the annotations of hooks and of storage. */
const matters = (annotation: string): boolean => /hook$|storage-?class/.test(annotation);

/** All that the fit check reads of an object. Undefined if it is malformed, which a placeholder may have caused. */
function essence(object: unknown, { path, namespace }: ReleaseSpec): string | undefined {
  const { headers, objects, findings } = readObjects([{ path, namespace, objects: [object] }]);
  if (findings.length > 0) return undefined;
  return JSON.stringify([headers, objects], (key, value: unknown) =>
    value instanceof Map
      ? [...(value as Map<string, unknown>)].filter(([name]) => key !== "annotations" || matters(name))
      : value,
  );
}

/** The objects that are the same to the fit check whichever placeholder is used, and whether those are all. */
export async function steadyObjects(
  release: ReleaseSpec,
  values: Values,
  render: Render,
): Promise<{ objects: unknown[]; all: boolean }> {
  const [first, second] = await Promise.all([render(filled(values, word)), render(filled(values, number))]);
  const others = new Set(second.map((object) => essence(object, release)));
  others.delete(undefined);
  const objects = first.filter((object) => others.has(essence(object, release)));
  return { objects, all: objects.length === first.length && first.length === second.length };
}

/** What the chart renders when it is told no secret, so that all of its text may be shown. */
export async function publicObjects(values: Values, render: Render): Promise<unknown[]> {
  // The chart's defaults give the likeliest names, but it may require a password.
  for (const placeholder of [undefined, word]) {
    try {
      return await render(filled(values, placeholder));
    } catch (cause) {
      if (!(cause instanceof Unrendered)) throw cause;
    }
  }
  return [];
}
