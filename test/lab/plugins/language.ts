// Stand-in for pulumi-language-nodejs: runs `node @pulumi/pulumi/cmd/run`, and `npm install` for `pulumi new`.
import { spawn } from "node:child_process";
import { once } from "node:events";
import type { ServerWritableStream } from "@grpc/grpc-js";
import { type ILanguageRuntimeServer, LanguageRuntimeService } from "@pulumi/pulumi/proto/language_grpc_pb";
import * as pb from "@pulumi/pulumi/proto/language_pb";
import { PluginInfo } from "@pulumi/pulumi/proto/plugin_pb";
import { run } from "./host/run";
import { engineAddress, serve, unary } from "./host/serve";

const EXIT_ERROR_ALREADY_LOGGED = 32;

/** Splits at spaces outside quotes, as the real host does with `nodeargs`. */
export function words(text: string): string[] {
  return (text.match(/(?:"[^"]*"|'[^']*'|\S)+/g) ?? []).map((word) => word.replace(/"([^"]*)"|'([^']*)'/g, "$1$2"));
}

async function runProgram(request: pb.RunRequest): Promise<pb.RunResponse> {
  const info = request.getInfo();
  if (!info) throw new Error("the engine did not say which program to run");
  const options = info.getOptions()?.toJavaScript() ?? {}; // runtime.options of Pulumi.yaml
  const directory = info.getProgramDirectory();
  // The SDK still expects keys in their old form, NAMESPACE:config:NAME.
  const config = request
    .getConfigMap()
    .toArray()
    .map(([key, value]) => [key.replace(":", ":config:"), value]);
  const env = {
    ...process.env,
    PULUMI_CONFIG: JSON.stringify(Object.fromEntries(config)),
    PULUMI_CONFIG_SECRET_KEYS: JSON.stringify(request.getConfigsecretkeysList()),
    PULUMI_NODEJS_TYPESCRIPT: String(options.typescript ?? true),
    ...(options.tsconfig ? { PULUMI_NODEJS_TSCONFIG_PATH: String(options.tsconfig) } : {}),
  };
  const flags = {
    monitor: request.getMonitorAddress(),
    engine: engineAddress(),
    organization: request.getOrganization(),
    project: request.getProject(),
    "root-directory": info.getRootDirectory(),
    stack: request.getStack(),
    pwd: directory,
    parallel: request.getParallel(),
  };
  const args = [
    ...words(String(options.nodeargs ?? "")),
    require.resolve("@pulumi/pulumi/cmd/run", { paths: [directory] }),
    ...Object.entries(flags).map(([flag, value]) => `--${flag}=${value}`),
    ...(request.getDryrun() ? ["--dry-run"] : []),
    info.getEntryPoint(), // Only a literal "." makes the SDK look for `main` in package.json.
    ...request.getArgsList(),
  ];
  const child = spawn(process.execPath, args, { cwd: directory, env, stdio: ["ignore", "inherit", "inherit"] });
  const [code, signal] = await once(child, "exit");
  const response = new pb.RunResponse();
  if (code === EXIT_ERROR_ALREADY_LOGGED) return response.setBail(true);
  return code === 0 ? response : response.setError(`Program exited with non-zero exit code: ${signal ?? code}`);
}

async function installDependencies(
  call: ServerWritableStream<pb.InstallDependenciesRequest, pb.InstallDependenciesResponse>,
): Promise<void> {
  const { failure } = await run(["npm", "install"], {
    cwd: call.request.getInfo()?.getProgramDirectory(),
    onLine: (_, line) => call.write(new pb.InstallDependenciesResponse().setStdout(Buffer.from(`${line}\n`))),
  });
  if (failure) call.emit("error", new Error(`npm install failed: ${failure}`));
  else call.end();
}

function runtimeOptionsPrompts(request: pb.RuntimeOptionsRequest): pb.RuntimeOptionsResponse {
  if (request.getInfo()?.getOptions()?.toJavaScript().packagemanager === "npm") return new pb.RuntimeOptionsResponse();
  throw new Error("the real host would offer pnpm, yarn and bun: set runtime.options.packagemanager to npm");
}

export function serveLanguage(): void {
  const handlers = {
    run: unary(runProgram),
    installDependencies,
    runtimeOptionsPrompts: unary(runtimeOptionsPrompts),
    getPluginInfo: unary(() => new PluginInfo().setVersion("0.0.0")),
    // None, so the engine downloads nothing and takes each plugin from PATH when the program first needs it.
    getRequiredPlugins: unary(() => new pb.GetRequiredPluginsResponse()),
    getProgramDependencies: unary(() => new pb.GetProgramDependenciesResponse()),
    about: unary(() => new pb.AboutResponse().setExecutable(process.execPath).setVersion(process.version)),
  } satisfies Partial<ILanguageRuntimeServer>;
  serve(LanguageRuntimeService, handlers);
}
