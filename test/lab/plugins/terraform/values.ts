// Values between Pulumi's form and Terraform's.
import { decode, encode, ExtData } from "@msgpack/msgpack";
import { isRecord, list, mapValues, type Properties, record, secret, UNKNOWN } from "../host/properties";
import type { Packed } from "./client";
import { childOf, isList, type Shape } from "./shape";

function mapLeaves(value: unknown, map: (leaf: unknown) => unknown): unknown {
  if (Array.isArray(value)) return value.map((item) => mapLeaves(item, map));
  return isRecord(value) ? mapValues(value, (item) => mapLeaves(item, map)) : map(value);
}

/** Terraform marks an unknown value with a msgpack extension. */
export function pack(value: unknown): Packed {
  return { msgpack: encode(mapLeaves(value, (leaf) => (leaf === UNKNOWN ? new ExtData(0, new Uint8Array(1)) : leaf))) };
}

export function unpack(packed: Packed | undefined): Properties | null {
  if (!packed?.msgpack) return null;
  const value = mapLeaves(decode(packed.msgpack), (leaf) => (leaf instanceof ExtData ? UNKNOWN : leaf));
  return isRecord(value) ? value : null;
}

export function toTerraform(shape: Shape, value: unknown, path = ""): unknown {
  const inner = (item: unknown, key: string | number): unknown =>
    toTerraform(childOf(shape, key), item, `${path}${key}.`);
  if (value === UNKNOWN) return value;
  if (value === undefined || value === null) return shape.block && shape.element ? (isList(shape) ? [] : {}) : null;
  if (isList(shape) && (shape.flat || Array.isArray(value))) return (shape.flat ? [value] : list(value)).map(inner);
  if (shape.kind === "map" && isRecord(value)) return mapValues(value, inner);
  if (shape.fields && isRecord(value)) {
    const names = Object.values(shape.fields).map((field) => field.as);
    const stray = Object.keys(value).find((key) => !key.startsWith("__") && !names.includes(key));
    if (stray) throw new Error(`${path}${stray}: no such field in this version of the Terraform provider`);
    return mapValues(shape.fields, (field) => toTerraform(field, value[field.as ?? ""], `${path}${field.as}.`));
  }
  if (shape.element || shape.fields) throw new Error(`${path.slice(0, -1)}: expected ${shape.kind}`);
  // The SDK takes a policy document as an object, and sends numbers and booleans in provider settings as strings.
  if (shape.kind === "string") return typeof value === "object" ? JSON.stringify(value) : String(value);
  return typeof value === "string" ? JSON.parse(value) : value;
}

export function toPulumi(shape: Shape, value: unknown): unknown {
  const inner = (item: unknown, key: string | number): unknown => toPulumi(childOf(shape, key), item);
  if (value === undefined || value === null || value === UNKNOWN) return value ?? null;
  if (isList(shape)) return shape.flat ? inner(list(value)[0], 0) : list(value).map(inner);
  if (shape.kind === "map") return mapValues(record(value), inner);
  if (!shape.fields) return shape.kind === "number" ? Number(value) : value;
  const result: Properties = {};
  for (const [name, field] of Object.entries(shape.fields)) {
    const converted = toPulumi(field, record(value)[name]);
    if (field.as && converted !== null) result[field.as] = field.sensitive ? secret(converted) : converted;
  }
  return result;
}
