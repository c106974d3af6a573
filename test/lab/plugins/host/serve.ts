// A plugin serves gRPC on loopback and prints its port, which is all that the engine asks for.
import * as grpc from "@grpc/grpc-js";
import { endWithEngine } from "./lifetime";

export const LARGE_MESSAGES = {
  "grpc.max_receive_message_length": 400 << 20,
  "grpc.max_send_message_length": 400 << 20,
};

/** The engine passes its address last. */
export const engineAddress = (): string => process.argv.at(-1) ?? "";

export function unary<Request, Response>(
  handle: (request: Request) => Response | Promise<Response>,
  metadataOf?: (error: unknown) => grpc.Metadata | undefined,
): grpc.handleUnaryCall<Request, Response> {
  return async (call, done) => {
    try {
      done(null, await handle(call.request));
    } catch (error) {
      const details = error instanceof Error ? error.message : String(error);
      done({ code: grpc.status.UNKNOWN, details, metadata: metadataOf?.(error) });
    }
  };
}

/** Methods that are left out answer UNIMPLEMENTED. */
export function serve(service: grpc.ServiceDefinition, handlers: grpc.UntypedServiceImplementation): void {
  endWithEngine();
  const server = new grpc.Server(LARGE_MESSAGES);
  server.addService(service, handlers);
  server.bindAsync("127.0.0.1:0", grpc.ServerCredentials.createInsecure(), (error, port) => {
    if (error) throw error;
    process.stdout.write(`${port}\n`);
  });
}
