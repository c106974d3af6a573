import { isRecord, type Properties } from "../host/properties";

function reread(input: unknown, output: unknown): unknown {
  if (Array.isArray(input) && Array.isArray(output)) {
    return input.slice(0, output.length).map((item, index) => reread(item, output[index]));
  }
  return isRecord(input) && isRecord(output) ? refreshedInputs(input, output) : output;
}

/** As in Pulumi's bridge, each stored input takes the value that was read, and goes if there is none. */
export function refreshedInputs(inputs: Properties, outputs: Properties): Properties {
  const entries = Object.entries(inputs).flatMap(([key, input]): [string, unknown][] => {
    if (key.startsWith("__")) return [[key, input]];
    return key in outputs ? [[key, reread(input, outputs[key])]] : [];
  });
  return Object.fromEntries(entries);
}
