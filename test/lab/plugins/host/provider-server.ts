// Serves a Provider over the engine's protocol.
import { setMaxListeners } from "node:events";
import { credentials } from "@grpc/grpc-js";
import { EngineClient } from "@pulumi/pulumi/proto/engine_grpc_pb";
import { LogRequest, LogSeverity } from "@pulumi/pulumi/proto/engine_pb";
import { PluginInfo } from "@pulumi/pulumi/proto/plugin_pb";
import { type IResourceProviderServer, ResourceProviderService } from "@pulumi/pulumi/proto/provider_grpc_pb";
import * as pb from "@pulumi/pulumi/proto/provider_pb";
import { Empty } from "google-protobuf/google/protobuf/empty_pb";
import { changeOf, diffResponse, fromStruct, partialState, toStruct } from "./messages";
import type { Properties } from "./properties";
import type { Context, Provider, Resources } from "./provider";
import { sdkVersion } from "./sdk";
import { engineAddress, serve, unary } from "./serve";

/** A provider's inputs, without those that only tell the engine which plugin to load. */
function settingsOf(inputs: Properties): Properties {
  const forEngine = ["version", "pluginDownloadURL", "__internal"];
  return Object.fromEntries(Object.entries(inputs).filter(([key]) => !forEngine.includes(key)));
}

export function serveProvider(pkg: string, provider: Provider): void {
  const engine = new EngineClient(engineAddress(), credentials.createInsecure());
  const cancelled = new AbortController();
  setMaxListeners(0, cancelled.signal);

  function target(request: { getUrn(): string }): [Resources, Context] {
    const urn = request.getUrn();
    const [, , types = "", ...name] = urn.split("::");
    const type = types.slice(types.lastIndexOf("$") + 1);
    const status = (line: string): Promise<void> => {
      const entry = new LogRequest().setSeverity(LogSeverity.INFO).setUrn(urn).setMessage(line).setEphemeral(true);
      return new Promise((resolve) => engine.log(entry, () => resolve()));
    };
    return [provider.resources(type), { type, name: name.join("::"), status, signal: cancelled.signal }];
  }

  const handlers = {
    getPluginInfo: unary(() => new PluginInfo().setVersion(sdkVersion(pkg))),
    cancel: unary(() => {
      cancelled.abort();
      return new Empty();
    }),
    checkConfig: unary((request: pb.CheckRequest) => {
      provider.checkConfig?.(settingsOf(fromStruct(request.getNews())));
      return new pb.CheckResponse().setInputs(request.getNews());
    }),
    diffConfig: unary((request: pb.DiffRequest) => {
      const change = changeOf(request);
      const diff = provider.diffConfig?.(settingsOf(change.old.inputs), settingsOf(change.news));
      // An empty answer leaves the comparison to the engine.
      return diff?.changed.length ? diffResponse(diff, change) : new pb.DiffResponse();
    }),
    configure: unary(async (request: pb.ConfigureRequest) => {
      await provider.configure?.(settingsOf(fromStruct(request.getArgs())));
      // acceptSecrets stays false: the engine then unwraps secret inputs and marks the outputs of the same name.
      return new pb.ConfigureResponse().setSupportspreview(true);
    }),
    invoke: unary(async (request: pb.InvokeRequest) => {
      if (!provider.invoke) throw new Error(`the lab does not implement ${request.getTok()}`);
      const result = await provider.invoke(request.getTok(), fromStruct(request.getArgs()));
      return new pb.InvokeResponse().setReturn(toStruct(result));
    }),
    construct: unary((request: pb.ConstructRequest): pb.ConstructResponse => {
      throw new Error(`the lab does not implement ${request.getType()}`);
    }),
    check: unary(async (request: pb.CheckRequest) => {
      const [resources, context] = target(request);
      const [olds, news] = [fromStruct(request.getOlds()), fromStruct(request.getNews())];
      const inputs = await resources.check(context, olds, news, request.getRandomseed_asU8());
      return new pb.CheckResponse().setInputs(toStruct(inputs));
    }),
    diff: unary(async (request: pb.DiffRequest) => {
      const [resources, context] = target(request);
      const change = changeOf(request);
      return diffResponse(await resources.diff(context, change), change);
    }),
    create: unary(async (request: pb.CreateRequest) => {
      const [resources, context] = target(request);
      const { id, outputs } = await resources.create(
        context,
        fromStruct(request.getProperties()),
        request.getPreview(),
      );
      return new pb.CreateResponse().setId(request.getPreview() ? "" : id).setProperties(toStruct(outputs));
    }, partialState),
    update: unary(async (request: pb.UpdateRequest) => {
      const [resources, context] = target(request);
      const outputs = await resources.update(context, changeOf(request), request.getPreview());
      return new pb.UpdateResponse().setProperties(toStruct(outputs));
    }, partialState),
    read: unary(async (request: pb.ReadRequest) => {
      if (!request.getInputs()) throw new Error("the lab does not implement import or Resource.get");
      const [resources, context] = target(request);
      const [inputs, outputs] = [fromStruct(request.getInputs()), fromStruct(request.getProperties())];
      const now = await resources.read(context, { id: request.getId(), inputs, outputs });
      if (!now) return new pb.ReadResponse(); // No id means that the resource is gone.
      return new pb.ReadResponse().setId(now.id).setInputs(toStruct(now.inputs)).setProperties(toStruct(now.outputs));
    }),
    delete: unary(async (request: pb.DeleteRequest) => {
      const [resources, context] = target(request);
      const [inputs, outputs] = [fromStruct(request.getOldInputs()), fromStruct(request.getProperties())];
      await resources.delete(context, { id: request.getId(), inputs, outputs });
      return new Empty();
    }),
  } satisfies Partial<IResourceProviderServer>;
  serve(ResourceProviderService, handlers);
}
