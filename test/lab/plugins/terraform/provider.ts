// The aws and tls plugins: the real Terraform providers that they wrap, behind an adapter.
import { changedKeys, mapValues, type Properties, record } from "../host/properties";
import type { Provider } from "../host/provider";
import { type Catalog, openCatalog } from "./catalog";
import { type Call, findBinary, orThrow, startProvider } from "./client";
import { type Connection, terraformResources } from "./resources";
import { pack, toPulumi, toTerraform, unpack } from "./values";

/** The AWS provider's own test setting. Outside its test suite it records nothing, and its waiters stop sleeping. */
const NO_WAITS = { VCR_MODE: "REPLAY_ONLY", VCR_PATH: "unused" };

/** Forced on the AWS provider, whatever the program asks for, so that it only ever talks to loopback. */
export function loopbackSettings(endpoint = ""): Properties {
  if (!/^http:\/\/127\.0\.0\.1:\d+$/.test(endpoint)) throw new Error("AWS_ENDPOINT_URL must be http://127.0.0.1:PORT");
  return {
    accessKey: process.env.AWS_ACCESS_KEY_ID || "test",
    secretKey: "test",
    profile: null,
    endpoints: null,
    skipMetadataApiCheck: true,
    s3UsePathStyle: true,
    // S3 Control calls go to ACCOUNT.127.0.0.1, which does not resolve.
    httpProxy: endpoint,
    httpsProxy: endpoint,
  };
}

export function terraformProvider(pkg: "aws" | "tls"): Provider {
  let running: { call: Call; catalog: Catalog } | undefined;

  async function connect(table: "resources" | "data", token: string): Promise<Connection> {
    if (!running) throw new Error(`the ${pkg} provider is not configured`);
    return { call: running.call, ...(await running.catalog(table, token)) };
  }
  const resources = terraformResources((token) => connect("resources", token));

  return {
    resources: () => resources,

    diffConfig(olds, news) {
      const changed = changedKeys(olds, news);
      return { changed, replaces: changed.filter((key) => key === "region") };
    },

    async configure(given) {
      const forced = pkg === "aws" ? loopbackSettings(process.env.AWS_ENDPOINT_URL) : {};
      const binary = findBinary(pkg);
      const call = await startProvider(binary, pkg === "aws" ? NO_WAITS : {});
      const catalog = openCatalog(pkg, binary, call);
      const { shape } = await catalog("provider", `pulumi:providers:${pkg}`);
      // Structured settings arrive as JSON text.
      const settings = mapValues(given, (value) =>
        typeof value === "string" && /^[[{]/.test(value) ? JSON.parse(value) : value,
      );
      orThrow(
        await call("Configure", { version: "1.9.0", config: pack(toTerraform(shape, { ...settings, ...forced })) }),
      );
      running = { call, catalog };
    },

    async invoke(token, args) {
      const { call, type, shape } = await connect("data", token);
      const request = { type, config: pack(toTerraform(shape, args)) };
      orThrow(await call("ValidateDataSourceConfig", request));
      return record(toPulumi(shape, unpack(orThrow(await call("ReadDataSource", request)).state)));
    },
  };
}
