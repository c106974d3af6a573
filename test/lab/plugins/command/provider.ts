// Stand-in for pulumi-command 1.2.1, for local.Command and local.run only.
import { randomBytes } from "node:crypto";
import { z } from "zod";
import { changedKeys, hasUnknown, parse, type Properties, refuseOthers, UNKNOWN } from "../host/properties";
import type { Context, Provider, Resources } from "../host/provider";
import { run } from "../host/run";

const Inputs = z
  .object({
    create: z.string(),
    update: z.string(),
    delete: z.string(),
    interpreter: z.array(z.string()),
    dir: z.string(),
    environment: z.record(z.string(), z.string()),
    stdin: z.string(),
    triggers: z.array(z.unknown()),
    logging: z.enum(["stdout", "stderr", "stdoutAndStderr", "none"]),
    addPreviousOutputInEnv: z.boolean(),
  })
  .partial();

const State = Inputs.extend({ stdout: z.string(), stderr: z.string() });

const NOT_YET_RUN = { stdout: UNKNOWN, stderr: UNKNOWN };

/** At a line of this size the real plugin stops reading what it logs, and the command hangs. */
const LINE_LIMIT = 64 * 1024;

/** Runs the script for one step of the resource's life, if it has one, and returns the new state. */
async function execute(context: Context, step: "create" | "update" | "delete", given: Properties): Promise<Properties> {
  const state = parse(State, given);
  const script = step === "update" ? (state.update ?? state.create) : state[step];
  if (script === undefined) return state;

  const env = { ...state.environment };
  if (state.addPreviousOutputInEnv ?? true) {
    if (state.stdout) env.PULUMI_COMMAND_STDOUT = state.stdout;
    if (state.stderr) env.PULUMI_COMMAND_STDERR = state.stderr;
  }
  const logging = state.logging ?? "stdoutAndStderr";
  let logged = Promise.resolve(); // A chain, so that lines arrive in order.
  let hangs = false;
  const ran = await run([...(state.interpreter?.length ? state.interpreter : ["/bin/sh", "-c"]), script], {
    cwd: state.dir,
    env,
    stdin: state.stdin,
    signal: context.signal,
    onLine(stream, line) {
      if (logging !== stream && logging !== "stdoutAndStderr") return;
      hangs ||= Buffer.byteLength(line) >= LINE_LIMIT;
      logged = logged.then(() => context.status(line));
    },
  });
  await logged;
  if (hangs) throw new Error("the real plugin would hang: a logged line has 64 KiB or more");
  // As in the real plugin, the message holds the script and all output, whatever `logging` says.
  if (ran.failure) throw new Error(`${ran.failure}: running ${JSON.stringify(script)}:\n${ran.combined}`);
  return { ...state, stdout: ran.stdout.replace(/\n$/, ""), stderr: ran.stderr.replace(/\n$/, "") };
}

const localCommand: Resources = {
  async check(_context, _olds, news) {
    refuseOthers("Command inputs", news, Object.keys(Inputs.shape));
    parse(Inputs, Object.fromEntries(Object.entries(news).filter(([, value]) => !hasUnknown(value))));
    return news;
  },

  // The engine has already put the old values of ignored inputs into `news`.
  async diff(_context, { old, news }) {
    const changed = changedKeys(old.inputs, news);
    return { changed, replaces: changed.filter((key) => key === "triggers") };
  },

  async create(context, inputs, preview) {
    const id = context.name + randomBytes(4).toString("hex");
    if (preview) return { id, outputs: { ...inputs, ...NOT_YET_RUN } };
    return { id, outputs: await execute(context, "create", { ...inputs, stdout: "", stderr: "" }) };
  },

  async update(context, { old, news }, preview) {
    if (preview) return { ...news, ...NOT_YET_RUN };
    return execute(context, "update", { ...news, stdout: old.outputs.stdout, stderr: old.outputs.stderr });
  },

  read: async (_context, old) => old,

  async delete(context, old) {
    await execute(context, "delete", old.outputs);
  },
};

export function commandProvider(): Provider {
  return {
    async invoke(token, { command, ...args }) {
      if (token !== "command:local:run") throw new Error(`the lab implements command:local:run, not ${token}`);
      refuseOthers("run's arguments", args, [
        "interpreter",
        "dir",
        "environment",
        "stdin",
        "logging",
        "addPreviousOutputInEnv",
      ]);
      const context = { type: token, name: "", status: async () => undefined, signal: new AbortController().signal };
      return execute(context, "create", { ...args, create: command, stdout: "", stderr: "" });
    },

    resources(type) {
      if (type !== "command:local:Command") throw new Error(`the lab implements command:local:Command, not ${type}`);
      return localCommand;
    },
  };
}
