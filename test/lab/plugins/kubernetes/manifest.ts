// What the plugin decides about an object without asking the cluster.
import { isDeepStrictEqual } from "node:util";
import { changedKeys, isRecord, mapValues, type Properties, record, refuseOthers } from "../host/properties";
import { autoName, type Context, type Diff } from "../host/provider";
import type { Switch } from "./settings";

const AUTO_NAMED = "pulumi.com/autonamed";
const SKIP_AWAIT = "pulumi.com/skipAwait";
export const PATCH_FORCE = "pulumi.com/patchForce";

/** The real plugin waits for these to be ready, each by rules of its own. */
const AWAITED = [
  "DaemonSet",
  "Deployment",
  "Ingress",
  "Job",
  "PersistentVolume",
  "PersistentVolumeClaim",
  "Pod",
  "ReplicaSet",
  "Service",
  "StatefulSet",
];

const IMMUTABLE: Record<string, string[]> = {
  Secret: ["type"],
  RoleBinding: ["roleRef"],
  ClusterRoleBinding: ["roleRef"],
  StorageClass: ["parameters", "provisioner", "reclaimPolicy", "volumeBindingMode"],
};
const MUTABLE_DATA: Record<string, Switch> = { Secret: "enableSecretMutable", ConfigMap: "enableConfigMapMutable" };

export const metadataOf = (object: Properties): Properties => record(object.metadata);
export const annotationsOf = (object: Properties): Properties => record(metadataOf(object).annotations);
export const isSecret = (object: Properties): boolean => object.apiVersion === "v1" && object.kind === "Secret";

export function checkObject(context: Context, olds: Properties, news: Properties, seed: Uint8Array): Properties {
  const annotations = annotationsOf(news);
  const directives = Object.entries(annotations).filter(([key]) => key.startsWith("pulumi.com/"));
  refuseOthers("annotations", Object.fromEntries(directives), [AUTO_NAMED, SKIP_AWAIT, PATCH_FORCE]);
  if (AWAITED.includes(String(news.kind)) && annotations[SKIP_AWAIT] !== "true") {
    throw new Error(`the lab does not implement waiting for a ${news.kind}: annotate it with ${SKIP_AWAIT}`);
  }
  if (metadataOf(news).generateName) throw new Error("the lab does not implement metadata.generateName");
  if (metadataOf(news).name || typeof news.metadata === "string") return news; // A string here is an unknown.
  const name = annotationsOf(olds)[AUTO_NAMED] ? metadataOf(olds).name : autoName(context.name, seed, 8);
  return { ...news, metadata: { ...metadataOf(news), name, annotations: { ...annotations, [AUTO_NAMED]: "true" } } };
}

export function diffObject(olds: Properties, news: Properties, isOn: (name: Switch) => boolean): Diff {
  const changed = changedKeys(olds, news);
  const address = (object: Properties): string =>
    `${metadataOf(object).namespace ?? "default"}/${metadataOf(object).name}`;
  const moved = address(olds) !== address(news);
  const mutable = MUTABLE_DATA[String(news.kind)];
  const fixed = [
    ...(moved ? ["metadata"] : []),
    ...(IMMUTABLE[String(news.kind)] ?? []),
    ...(mutable && (!isOn(mutable) || olds.immutable) ? ["data", "stringData", "binaryData"] : []),
  ];
  return {
    changed,
    replaces: changed.filter((key) => fixed.includes(key)),
    deleteBeforeReplace: !moved && !annotationsOf(news)[AUTO_NAMED],
  };
}

/** Server-side apply does not track stringData, so a key that left it would stay in the Secret. */
export function withEncodedData(object: Properties): Properties {
  if (!isSecret(object)) return object;
  const { stringData, ...rest } = object;
  const encoded = mapValues(record(stringData), (text) => Buffer.from(String(text)).toString("base64"));
  return { ...rest, data: { ...record(object.data), ...encoded } };
}

export function withDecodedData(object: Properties): Properties {
  if (!isSecret(object)) return object;
  return {
    ...object,
    stringData: mapValues(record(object.data), (text) => Buffer.from(String(text), "base64").toString()),
  };
}

/** The API server quotes the values that it rejects. */
export function redact(message: string, object: Properties): string {
  if (!isSecret(object)) return message;
  return [object.stringData, withEncodedData(object).data]
    .flatMap((data) => Object.values(record(data)).map(String))
    .flatMap((value) => [value, JSON.stringify(value).slice(1, -1)])
    .filter(Boolean)
    .sort((a, b) => b.length - a.length)
    .reduce((text, value) => text.replaceAll(value, "[secret]"), message);
}

/**
 * The input, with whatever changed in the cluster between two readings. To compare readings, rather than input and
 * reading, keeps the server's defaults and respellings from showing as drift.
 */
export function withDrift(input: unknown, before: unknown, now: unknown): unknown {
  if (isDeepStrictEqual(before, now)) return input;
  if (isRecord(input) && isRecord(now)) {
    return mapValues(input, (value, key) => withDrift(value, record(before)[key], now[key]));
  }
  if (Array.isArray(input) && Array.isArray(before) && Array.isArray(now) && now.length === input.length) {
    return input.map((value, index) => withDrift(value, before[index], now[index]));
  }
  return now;
}
