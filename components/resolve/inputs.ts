// Waits for the settings that are Outputs, so that everything after it sees plain values.
import * as pulumi from "@pulumi/pulumi";
import { error, type Finding } from "../model/findings";
import { isHelmValues, mapInputs, outsideOf } from "../model/inputs";
import { metaOf } from "../model/meta";
import { pathText } from "../model/paths";
import { isMap, mapValues } from "../model/tidy";
import { peek } from "../peek";
import { report } from "../report";

export interface Given {
  /** With an Output in the place of each promise. */
  settings: unknown;
  /** Those that must arrive before the cluster can be planned. Secrets and single Helm values are only passed on. */
  awaited: Map<pulumi.Output<unknown>, { path: string; maySecret: boolean }>;
}

export interface Arrived {
  /** What a preview does not know is still an Output. */
  settings: unknown;
  unknown: pulumi.Output<unknown>[];
  /** The Output that each piece of text came from. */
  sources: Map<string, pulumi.Output<unknown>>;
}

/** Refuses an Output in a setting that cannot wait for one. */
export function readInputs(written: unknown): Given {
  const [awaited, refused]: [Given["awaited"], Finding[]] = [new Map(), []];
  const settings = mapInputs(written, ({ path, schema, value }) => {
    // A new Output for each setting, though a program may give one to several.
    const output: pulumi.Output<unknown> = pulumi.output(value as object).apply((same) => same);
    if (outsideOf(schema) || isHelmValues(schema)) {
      awaited.set(output, { path: pathText(path), maySecret: isHelmValues(schema) });
    } else if (!metaOf(schema).secret) {
      const message =
        "This is an Output, a promise or a secret, and a preview could not tell from it which resources there are. " +
        "Give a plain value. docs/settings.md marks the settings that take an Input.";
      refused.push(error("plain-setting", pathText(path), message));
    }
    return output;
  });
  report(refused, undefined);
  return { settings, awaited };
}

export async function awaitInputs({ settings, awaited }: Given): Promise<Arrived> {
  const values = new Map<unknown, unknown>();
  const arrived: Omit<Arrived, "settings"> = { unknown: [], sources: new Map() };
  const refused: Finding[] = [];
  for (const [output, { path, maySecret }] of awaited) {
    // Wrapped, since a value that is known may be undefined.
    const [known, secret] = await Promise.all([peek(output.apply((value) => ({ value }))), pulumi.isSecret(output)]);
    if (secret && !maySecret) {
      const why = "This is a secret, and the setting shows in the preview, in names and in the cluster's record.";
      refused.push(error("plain-setting", path, `${why} If it need not be one, pass it through pulumi.unsecret.`));
    }
    if (known) {
      values.set(output, secret ? secretValues(known.value) : known.value);
      for (const text of [known.value].flat()) if (typeof text === "string") arrived.sources.set(text, output);
    } else if (pulumi.runtime.isDryRun()) arrived.unknown.push(output);
    else {
      const message = "What it comes from was skipped in this run, as with --target. Run a plain `pulumi up`.";
      refused.push(error("skipped-input", path, message));
    }
  }
  report(refused, undefined);
  return { ...arrived, settings: mapInputs(settings, ({ value }) => (values.has(value) ? values.get(value) : value)) };
}

/** Anything but a map is refused later, by a message that does not quote it. */
function secretValues(values: unknown): unknown {
  if (!isMap(values)) return values === undefined ? undefined : false;
  return mapValues(values, pulumi.secret);
}
