// Starts a Terraform provider and talks protocol 5 to it. The types mirror tfplugin5.proto.
import { spawn } from "node:child_process";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { Client, credentials } from "@grpc/grpc-js";
import { loadSync, type MessageTypeDefinition, type ServiceDefinition } from "@grpc/proto-loader";
import { LARGE_MESSAGES } from "../host/serve";

export interface Packed {
  msgpack: Uint8Array;
}
export interface Path {
  steps: { attribute?: string; key?: string; index?: number }[];
}
/** All that Terraform stores about one resource. */
export interface State {
  state?: Packed;
  private?: Uint8Array;
  identity?: Uint8Array;
}
export interface Schemas {
  provider: Buffer;
  resources: Record<string, Buffer>;
  data: Record<string, Buffer>;
}
export interface Block {
  attributes: {
    name: string;
    type: Buffer;
    required?: boolean;
    optional?: boolean;
    computed?: boolean;
    sensitive?: boolean;
  }[];
  blocks: { name: string; block?: Block; nesting: number }[];
}
interface Answer {
  problems: { severity: number; summary?: string; detail?: string; path?: Path }[];
}
interface Answers {
  GetSchema: Schemas;
  Configure: object;
  ValidateResourceTypeConfig: object;
  ValidateDataSourceConfig: object;
  PlanResourceChange: State & { replace: Path[] };
  ApplyResourceChange: State;
  ReadResource: State;
  ReadDataSource: State;
}
export type Call = <M extends keyof Answers>(method: M, request: object) => Promise<Answers[M] & Answer>;

/** A public constant of the protocol. */
const COOKIE = "d602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2";
const SEVERITY_ERROR = 1;

const proto = loadSync(join(__dirname, "tfplugin5.proto"), { longs: Number, arrays: true });

export function decodeBlock(schema: Buffer): Block | undefined {
  return (proto["tfplugin5.Schema"] as MessageTypeDefinition<object, { block?: Block }>).deserialize(schema).block;
}

export function findBinary(pkg: string): string {
  const folder = process.env.TF_PROVIDER_DIR;
  if (!folder) throw new Error("TF_PROVIDER_DIR is not set");
  const files = readdirSync(folder, { recursive: true, encoding: "utf8" });
  const found = files.find((file) => `/${file}`.includes(`/terraform-provider-${pkg}_v`));
  if (!found) throw new Error(`no terraform-provider-${pkg} under ${folder}`);
  return join(folder, found);
}

export async function startProvider(binary: string, env: Record<string, string>): Promise<Call> {
  const child = spawn(binary, {
    env: { ...process.env, ...env, TF_PLUGIN_MAGIC_COOKIE: COOKIE, PLUGIN_PROTOCOL_VERSIONS: "5", TF_LOG_SDK: "off" },
    stdio: ["ignore", "pipe", "ignore"],
  });
  const greeting = await new Promise<string>((resolve, reject) => {
    createInterface(child.stdout).once("line", resolve); // 1|5|unix|SOCKET|grpc|
    child.once("error", reject).once("exit", (code) => reject(new Error(`${binary} exited with ${code}`)));
  });
  const client = new Client(`unix://${greeting.split("|")[3]}`, credentials.createInsecure(), LARGE_MESSAGES);
  const service = proto["tfplugin5.Provider"] as ServiceDefinition;
  return <M extends keyof Answers>(name: M, request: object) =>
    new Promise<Answers[M] & Answer>((resolve, reject) => {
      const method = service[name];
      if (!method) throw new Error(`${name} is not in tfplugin5.proto`);
      client.makeUnaryRequest(
        method.path,
        method.requestSerialize,
        method.responseDeserialize,
        request,
        (error, answer) => (error ? reject(error) : resolve(answer as Answers[M] & Answer)),
      );
    });
}

/** The answer's errors as one message, which is empty if there are none. */
export function errorsOf(answer: Answer): string {
  return answer.problems
    .filter((problem) => problem.severity === SEVERITY_ERROR)
    .map(({ path, summary, detail }) => {
      const where = path?.steps.map((step) => step.attribute ?? step.key ?? step.index).join(".");
      return [where, summary, detail].filter(Boolean).join(": ");
    })
    .join("; ");
}

export function orThrow<T extends Answer>(answer: T): T {
  const errors = errorsOf(answer);
  if (errors) throw new Error(errors);
  return answer;
}
