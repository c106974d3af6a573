// What a company has around its clusters: a private CA, an identity provider, a proxy, and servers that ask for a login.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { existsSync, openSync, readFileSync } from "node:fs";
import { request } from "node:http";
import { createServer } from "node:https";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after } from "node:test";
import { INTERNET_HOST, MIRROR_NAME, OPERATOR, OUTSIDER } from "../../lab/network/addresses";
import { internet } from "../../lab/network/internet";
import { Namespace } from "../../lab/network/namespace";
import { listenIn } from "../../lab/network/relay";
import { LOGS } from "../../lab/paths";
import { type Part, realParts } from "../../lab/real-parts";
import { present } from "./present";
import { eventually, run } from "./run";
import { scratchFile } from "./stack";

export const [caFile, certFile, keyFile] = ["company-ca.pem", "company.pem", "company.key"].map((name) =>
  join(tmpdir(), name),
);

/** Makes it, with a certificate for the lab's one host on the internet. */
export async function privateCa(): Promise<string> {
  const make = (subject: string, ...rest: string[]) =>
    run("openssl", ["req", "-x509", "-newkey", "rsa:2048", "-nodes", "-days", "2", "-subj", `/CN=${subject}`, ...rest]);
  const caKey = join(tmpdir(), "company-ca.key");
  await make("Company", "-keyout", caKey, "-out", caFile);
  const extensions = [`subjectAltName=DNS:${MIRROR_NAME}`, "basicConstraints=CA:FALSE"].flatMap((one) => [
    "-addext",
    one,
  ]);
  await make(MIRROR_NAME, "-CA", caFile, "-CAkey", caKey, ...extensions, "-keyout", keyFile, "-out", certFile);
  return readFileSync(caFile, "utf8");
}

const stops: (() => unknown)[] = [];
after(() => Promise.all(stops.map((stop) => stop())));

function start(part: Part, host: Namespace, ...args: string[]): void {
  const [program, ...words] = host.command(present(realParts()[part])[0], ...args);
  const log = openSync(join(LOGS, `${part}.log`), "a");
  const child = spawn(program, words, { stdio: ["ignore", log, log] });
  stops.push(() => child.kill());
}

export const issuerUrl = `https://${MIRROR_NAME}:5556`;
const [password, hash] = ["correct horse", "$2b$10$5R5DTLdbC3/y6G.HpPm77uZQPOOArsjKQVo11ZLVcuGh.S3Z8jvfy"];

/** `people` are their groups, by name. Its clients are `cluster` and `other`. */
export async function startDex(people: Record<string, string[]>): Promise<void> {
  const config = {
    issuer: issuerUrl,
    storage: { type: "memory" },
    web: { https: `${INTERNET_HOST}:5556`, tlsCert: certFile, tlsKey: keyFile },
    oauth2: { passwordConnector: "local" },
    staticClients: ["cluster", "other"].map((id) => ({ id, name: id, public: true })),
    enablePasswordDB: true,
    staticPasswords: Object.entries(people).map(([name, groups]) => ({
      ...{ email: `${name}@example.com`, username: name, userID: name },
      ...{ hash, groups },
    })),
  };
  start("dex", internet, "serve", scratchFile("dex.yaml", JSON.stringify(config)));
  await eventually(20, () => run("curl", ["-fsS", "--cacert", caFile, `${issuerUrl}/healthz`]));
}

export async function logIn(name: string, client = "cluster"): Promise<string> {
  const form = {
    grant_type: "password",
    client_id: client,
    username: `${name}@example.com`,
    password,
    scope: "openid email groups",
  };
  const body = new URLSearchParams(form).toString();
  return JSON.parse(await run("curl", ["-fsS", "--cacert", caFile, "--data", body, `${issuerUrl}/token`])).id_token;
}

export const proxyUrl = `http://${OUTSIDER}:3128`;
export const proxyLog = () => readFileSync(join(LOGS, "proxy.log"), "utf8");

/** From now on the internet's host answers no machine, but for DNS. */
export async function startProxy(): Promise<void> {
  const config = scratchFile("tinyproxy.conf", "Port 3128\nTimeout 600\nMaxClients 300\nLogLevel Connect\n");
  start("proxy", new Namespace("outsider"), "-d", "-c", config);
  const rule = `ip saddr != { ${OPERATOR}, ${OUTSIDER}, ${INTERNET_HOST} } tcp dport != 53 reject`;
  const [program, ...args] = internet.command("nft", "-f", "-");
  await run(program, args, `table ip company {\nchain input {\ntype filter hook input priority 0\n${rule}\n}\n}\n`);
  await eventually(10, () => run("curl", ["-fsS", "--proxy", proxyUrl, `http://${MIRROR_NAME}/debian/Release`]));
}

export const secureHost = `${MIRROR_NAME}:8443`;
export const privateRegistry = "private.example.com";
export const login = { username: "deploy", password: "first-pa$$ 'word'" };

/** The lab's mirror over HTTPS. Its own images, those of `privateRegistry`, and the charts in `folder` need the login. */
export async function startSecureMirror(folder: string): Promise<void> {
  const server = createServer({ cert: readFileSync(certFile), key: readFileSync(keyFile) }, (asked, answer) => {
    const url = new URL(present(asked.url), `http://${MIRROR_NAME}`);
    const chart = url.pathname.startsWith("/private/") && join(folder, url.pathname.slice("/private/".length));
    const image = url.pathname.startsWith("/v2/") && [null, privateRegistry].includes(url.searchParams.get("ns"));
    if ((chart || image) && asked.headers.authorization !== `Basic ${btoa(`${login.username}:${login.password}`)}`)
      return void answer.writeHead(401, { "www-authenticate": 'Basic realm="company"' }).end();
    if (chart) return void (existsSync(chart) ? answer.end(readFileSync(chart)) : answer.writeHead(404).end());
    if (image) url.searchParams.delete("ns");
    const passed = request(url, { method: asked.method, headers: asked.headers }, (reply) =>
      reply.pipe(answer.writeHead(present(reply.statusCode), reply.headers)),
    );
    asked.pipe(passed.on("error", () => answer.destroy()));
  });
  const listener = await listenIn(internet, 8443, INTERNET_HOST);
  listener.on("connection", (socket) => server.emit("connection", socket.unref())).unref();
  assert.ok(await run("curl", ["-fsS", "--cacert", caFile, `https://${secureHost}/debian/Release`]));
}
