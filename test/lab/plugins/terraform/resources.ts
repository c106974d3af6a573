// Pulumi's resource operations, with every decision handed to the Terraform provider.
import { mapValues, type Properties, record, secret } from "../host/properties";
import { autoName, PartialFailure, type Resources, type Stored } from "../host/provider";
import type { Entry } from "./catalog";
import { type Call, errorsOf, orThrow, type Packed, type Path, type State } from "./client";
import { differsAt, propose, same } from "./compare";
import { refreshedInputs } from "./refresh";
import { childOf, type Shape } from "./shape";
import { pack, toPulumi, toTerraform, unpack } from "./values";
import { replayWait } from "./waits";

export interface Connection extends Entry {
  call: Call;
}
type Plan = State & { prior?: Packed; config: Packed; replace: Path[] };

// What pulumi-aws adds to the Terraform provider, as far as the program needs it.
const NAME_FIELDS: Record<string, string> = {
  aws_s3_bucket: "bucket",
  aws_key_pair: "keyName",
  aws_cloudwatch_metric_alarm: "name",
};
const DEFAULTS: Record<string, Properties> = { aws_security_group: { description: "Managed by Pulumi" } };

const NOTHING: State = { state: pack(null) };

function nameField({ type, shape }: Entry): string | undefined {
  return NAME_FIELDS[type] ?? (shape.fields?.name?.optional || shape.fields?.name?.required ? "name" : undefined);
}

/** Terraform's exact state rides along in a secret output, so there is no lossy way back to write. */
function outputsOf({ shape }: Entry, { state, private: notes, identity }: State): Properties {
  const parts = [state?.msgpack, notes, identity].map((bytes) => Buffer.from(bytes ?? []).toString("base64"));
  return { ...record(toPulumi(shape, unpack(state))), __tf: secret(parts.join()) };
}

function stateOf({ outputs }: Stored): State {
  if (typeof outputs.__tf !== "string") throw new Error("the lab does not implement import or Resource.get");
  const [msgpack, notes, identity] = outputs.__tf
    .split(",")
    .map((text) => (text ? Buffer.from(text, "base64") : undefined));
  return { state: msgpack && { msgpack }, private: notes, identity };
}

/** Takes from `prior` each value that is set and has its path, such as `a.b`, in `ignored`. */
function keepIgnored(shape: Shape, value: unknown, prior: unknown, ignored: string[]): unknown {
  if (shape.flat && Array.isArray(value) && Array.isArray(prior)) {
    return value.map((item, index) => keepIgnored(childOf(shape, index), item, prior[index], ignored));
  }
  if (!shape.fields || !value || !prior) return value;
  return mapValues(record(value), (inner, name) => {
    const [field, before] = [childOf(shape, name), record(prior)[name]];
    if (inner !== null && ignored.includes(field.as ?? "")) return before;
    const below = ignored.flatMap((path) => (path.startsWith(`${field.as}.`) ? path.replace(/^[^.]*\./, "") : []));
    return below.length > 0 ? keepIgnored(field, inner, before, below) : inner;
  });
}

async function plan(
  { call, type, shape }: Connection,
  old: State,
  inputs: Properties,
  ignored: string[],
): Promise<Plan> {
  const prior = unpack(old.state);
  // The engine resets an ignored input to its old value; it must also not undo what changed behind Pulumi's back.
  const values = record(keepIgnored(shape, toTerraform(shape, inputs), prior, ignored));
  const request = {
    ...old,
    type,
    prior: old.state,
    config: pack(values),
    proposed: pack(propose(shape, prior, values)),
  };
  return { ...orThrow(await call("PlanResourceChange", request)), prior: old.state, config: request.config };
}

async function apply(connection: Connection, planned: Plan, inputs: Properties): Promise<Stored> {
  const answer = await connection.call("ApplyResourceChange", {
    ...planned,
    type: connection.type,
    planned: planned.state,
  });
  const id = unpack(answer.state)?.id;
  const stored = { id: String(id ?? "none"), inputs, outputs: outputsOf(connection, answer) };
  const errors = errorsOf(answer);
  // With an id the resource exists, and would leak if the engine forgot it.
  if (errors) throw id ? new PartialFailure(errors, stored) : new Error(errors);
  return stored;
}

export function terraformResources(connect: (token: string) => Promise<Connection>): Resources {
  return {
    async check(context, olds, news, seed) {
      const connection = await connect(context.type);
      const { call, type, shape } = connection;
      const inputs = { ...DEFAULTS[type], ...news };
      const field = nameField(connection);
      if (field && inputs[field] === undefined && inputs[`${field}Prefix`] === undefined) {
        inputs[field] = olds.__autoNamed ? olds[field] : autoName(context.name, seed, 7);
        inputs.__autoNamed = true;
      }
      orThrow(await call("ValidateResourceTypeConfig", { type, config: pack(toTerraform(shape, inputs)) }));
      return inputs;
    },

    async diff(context, { old, news, ignoreChanges }) {
      const connection = await connect(context.type);
      const { shape } = connection;
      const planned = await plan(connection, stateOf(old), news, ignoreChanges);
      const [before, after] = [record(unpack(planned.prior)), record(unpack(planned.state))];
      const named = (names: string[]): string[] =>
        [...new Set(names)].map((name) => childOf(shape, name).as ?? name).filter((name) => name !== "id");
      const changed = named(
        Object.keys(after).filter((name) => !same(childOf(shape, name), before[name], after[name])),
      );
      const forcing = planned.replace.filter((path) => differsAt(shape, before, after, path.steps));
      const inputs = changed.filter((key) => key in news || key in old.inputs);
      return {
        changed: inputs.length > 0 ? inputs : changed, // Hides outputs that merely become unknown.
        replaces: named(forcing.flatMap((path) => path.steps[0]?.attribute ?? [])),
        deleteBeforeReplace: (nameField(connection) ?? "") in news && !news.__autoNamed,
      };
    },

    async create(context, inputs, preview) {
      const connection = await connect(context.type);
      const planned = await plan(connection, NOTHING, inputs, []);
      if (!preview) await replayWait(context.type);
      return preview ? { id: "", outputs: outputsOf(connection, planned) } : apply(connection, planned, inputs);
    },

    async update(context, { old, news, ignoreChanges }, preview) {
      const connection = await connect(context.type);
      const planned = await plan(connection, stateOf(old), news, ignoreChanges);
      return preview ? outputsOf(connection, planned) : (await apply(connection, planned, news)).outputs;
    },

    async read(context, old) {
      const connection = await connect(context.type);
      const now = orThrow(await connection.call("ReadResource", { ...stateOf(old), type: connection.type }));
      if (!unpack(now.state)) return undefined;
      const outputs = outputsOf(connection, now);
      return { id: old.id, inputs: refreshedInputs(old.inputs, outputs), outputs };
    },

    async delete(context, old) {
      const { call, type } = await connect(context.type);
      const { state: prior, ...rest } = stateOf(old);
      orThrow(await call("ApplyResourceChange", { ...rest, type, prior, planned: pack(null), config: pack(null) }));
    },
  };
}
