// Plain objects and custom resources, by server-side apply. Manifests travel on standard input.
import { setTimeout as sleep } from "node:timers/promises";
import { type Properties, record, secret, UNKNOWN } from "../host/properties";
import type { Context, Resources } from "../host/provider";
import type { Cluster } from "./cluster";
import * as manifest from "./manifest";

const { annotationsOf, metadataOf } = manifest;

/** Just enough for kubectl to find the object. */
function reference(object: Properties): string {
  const { name, namespace } = metadataOf(object);
  return JSON.stringify({ apiVersion: object.apiVersion, kind: object.kind, metadata: { name, namespace } });
}

function idOf(object: Properties): string {
  const { name, namespace } = metadataOf(object);
  return namespace ? `${namespace}/${name}` : String(name);
}

function outputsOf(live: Properties): Properties {
  return manifest.isSecret(live) && live.data ? { ...live, data: secret(live.data) } : live;
}

export function objectResources(cluster: Cluster): Resources {
  async function get({ signal }: Context, object: Properties): Promise<Properties | undefined> {
    const args = ["get", "--filename=-", "--ignore-not-found", "--output=json"];
    const json = await cluster.kubectl(args, { stdin: reference(object), signal }).catch(absentIfKindIsGone);
    // Given a stream, kubectl answers with a List, or with nothing.
    return json.trim() ? JSON.parse(json).items[0] : undefined;
  }

  async function apply({ signal }: Context, object: Properties): Promise<Properties> {
    const force = cluster.isOn("enablePatchForce") || annotationsOf(object)[manifest.PATCH_FORCE] === "true";
    const args = ["apply", "--server-side", "--field-manager=pulumi-kubernetes", `--force-conflicts=${force}`];
    const stdin = JSON.stringify(manifest.withEncodedData(object));
    const json = await cluster
      .kubectl([...args, "--filename=-", "--output=json"], { stdin, signal })
      .catch((error: Error) => {
        throw new Error(manifest.redact(error.message, object));
      });
    return JSON.parse(json);
  }

  /** The real plugin gives the token controller five seconds. */
  async function withToken(context: Context, live: Properties, end = Date.now() + 5000): Promise<Properties> {
    if (live.type !== "kubernetes.io/service-account-token" || live.data) return live;
    if (Date.now() > end) throw new Error(`timed out waiting for the token of ${idOf(live)}`);
    await sleep(200);
    return withToken(context, (await get(context, live)) ?? live, end);
  }

  return {
    check: async (context, olds, news, seed) => manifest.checkObject(context, olds, news, seed),

    diff: async (_context, { old, news }) => manifest.diffObject(old.inputs, news, cluster.isOn),

    async create(context, inputs, preview) {
      if (preview) return { id: "", outputs: { status: UNKNOWN, ...inputs } };
      if (!cluster.isOn("upsertExistingObjects") && (await get(context, inputs))) {
        throw new Error(`${inputs.kind} "${idOf(inputs)}" already exists`);
      }
      const live = await withToken(context, await apply(context, inputs));
      return { id: idOf(live), outputs: outputsOf(live) };
    },

    async update(context, { old, news }, preview) {
      if (!preview) return outputsOf(await apply(context, news));
      return { ...news, metadata: { ...metadataOf(old.outputs), ...metadataOf(news) } };
    },

    async read(context, old) {
      const live = await get(context, old.outputs);
      if (!live) return undefined;
      const inputs = manifest.withDrift(
        old.inputs,
        manifest.withDecodedData(old.outputs),
        manifest.withDecodedData(live),
      );
      return { id: old.id, inputs: record(inputs), outputs: outputsOf(live) };
    },

    async delete({ signal }, old) {
      const args = ["delete", "--filename=-", "--ignore-not-found", "--wait", "--timeout=300s"];
      await cluster.kubectl(args, { stdin: reference(old.outputs), signal }).catch(absentIfKindIsGone);
    },
  };
}

/** Without its definition, a custom resource cannot exist. */
function absentIfKindIsGone(error: Error): string {
  if (error.message.includes("no matches for kind")) return "";
  throw error;
}
