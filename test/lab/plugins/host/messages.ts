// Plain values to and from the engine's protobuf messages.
import { Metadata, status } from "@grpc/grpc-js";
import * as pb from "@pulumi/pulumi/proto/provider_pb";
import { Status } from "@pulumi/pulumi/proto/status_pb";
import { Any } from "google-protobuf/google/protobuf/any_pb";
import { Struct } from "google-protobuf/google/protobuf/struct_pb";
import { type Properties, record, reveal } from "./properties";
import { type Change, type Diff, PartialFailure } from "./provider";

/** The engine unwraps the secrets of resources, but not those in a provider's settings. */
export const fromStruct = (struct: Struct | undefined): Properties => record(reveal(struct?.toJavaScript()));

/** The trip through JSON drops undefined members, which Struct refuses. */
export const toStruct = (value: Properties): Struct => Struct.fromJavaScript(JSON.parse(JSON.stringify(value)));

export function changeOf(request: pb.DiffRequest | pb.UpdateRequest): Change {
  return {
    old: { id: request.getId(), inputs: fromStruct(request.getOldInputs()), outputs: fromStruct(request.getOlds()) },
    news: fromStruct(request.getNews()),
    ignoreChanges: request.getIgnorechangesList(),
  };
}

export function diffResponse({ changed, replaces, deleteBeforeReplace }: Diff, change: Change): pb.DiffResponse {
  const { DIFF_SOME, DIFF_NONE } = pb.DiffResponse.DiffChanges;
  const keys = [...new Set([...changed, ...replaces])];
  const response = new pb.DiffResponse()
    .setChanges(keys.length > 0 ? DIFF_SOME : DIFF_NONE)
    .setDiffsList(keys)
    .setReplacesList(replaces)
    .setDeletebeforereplace(replaces.length > 0 && deleteBeforeReplace === true)
    .setHasdetaileddiff(true);
  for (const key of keys) {
    const [before, after] = [key in change.old.inputs, key in change.news];
    const verb = before === after ? "UPDATE" : after ? "ADD" : "DELETE";
    const kind = pb.PropertyDiff.Kind[replaces.includes(key) ? (`${verb}_REPLACE` as const) : verb];
    // Inputs that are as they were differ from the live state, so the engine must show them against the outputs.
    const edited = JSON.stringify(change.old.inputs[key]) !== JSON.stringify(change.news[key]);
    response.getDetaileddiffMap().set(key, new pb.PropertyDiff().setKind(kind).setInputdiff(edited));
  }
  return response;
}

/** Partial state travels in the details of the gRPC error. */
export function partialState(error: unknown): Metadata | undefined {
  if (!(error instanceof PartialFailure)) return undefined;
  const failure = new pb.ErrorResourceInitFailed()
    .setId(error.state.id)
    .setInputs(toStruct(error.state.inputs))
    .setProperties(toStruct(error.state.outputs))
    .setReasonsList([error.message]);
  const detail = new Any();
  detail.pack(failure.serializeBinary(), "pulumirpc.ErrorResourceInitFailed");
  const details = new Status().setCode(status.UNKNOWN).setMessage(error.message).setDetailsList([detail]);
  const metadata = new Metadata();
  metadata.add("grpc-status-details-bin", Buffer.from(details.serializeBinary()));
  return metadata;
}
