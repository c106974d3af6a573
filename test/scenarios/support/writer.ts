// A client that writes five numbered objects a second through the public endpoint, and tries each at most twice.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { Agent, request } from "node:https";
import { parse } from "yaml";
import { eventually, kubectl } from "./run";

const timeoutMs = 5000;
let writers = 0;

export interface Writes {
  acknowledged: number;
  /** Writes of which both attempts failed. */
  failures: string[];
  /** The longest time without an acknowledgement. */
  longestGapMs: number;
}

export function startWriter({ keepAlive = true } = {}): () => Promise<Writes> {
  const { clusters, users } = parse(readFileSync(process.env.KUBECONFIG ?? "", "utf8"));
  const pem = (data: string) => Buffer.from(data, "base64");
  const tls = {
    ca: pem(clusters[0].cluster["certificate-authority-data"]),
    cert: pem(users[0].user["client-certificate-data"]),
    key: pem(users[0].user["client-key-data"]),
  };
  // Like client-go, it keeps its connections, and retries on a new one.
  const agent = new Agent({ keepAlive });
  const label = `writer-${process.pid}-${++writers}`;
  const post = (name: string, through: Agent | false) =>
    new Promise<void>((resolve, reject) => {
      const url = `${clusters[0].cluster.server}/api/v1/namespaces/default/configmaps`;
      const headers = { "content-type": "application/json" };
      const options = { ...tls, agent: through, method: "POST", headers, signal: AbortSignal.timeout(timeoutMs) };
      request(url, options, (response) => {
        response.resume();
        // A conflict on the second attempt means that the first was stored.
        if (response.statusCode === 201 || response.statusCode === 409) resolve();
        else reject(new Error(`HTTP ${response.statusCode}`));
      })
        .on("error", reject)
        .end(JSON.stringify({ metadata: { name, labels: { writer: label } } }));
    });

  const acknowledged: string[] = [];
  const failures: string[] = [];
  const pending: Promise<void>[] = [];
  let [last, longestGapMs] = [Date.now(), 0];
  const mark = () => ([longestGapMs, last] = [Math.max(longestGapMs, Date.now() - last), Date.now()]);
  const write = async (name: string) => {
    try {
      await post(name, agent).catch(() => post(name, false));
      acknowledged.push(name);
      mark();
    } catch (error) {
      failures.push(`${new Date().toISOString()} ${error}`);
    }
  };
  const timer = setInterval(() => pending.push(write(`${label}-${pending.length}`)), 200);

  return async () => {
    clearInterval(timer);
    mark();
    await Promise.all(pending);
    agent.destroy();
    const selector = `--selector=writer=${label}`;
    const listed = await eventually(120, () => kubectl("get", "configmaps", selector, "--output=name"));
    const stored = new Set(listed.split("\n"));
    assert.ok(acknowledged.length > 0, "the writer never got through");
    assert.deepEqual(
      acknowledged.filter((name) => !stored.has(`configmap/${name}`)),
      [],
      "acknowledged writes were lost",
    );
    return { acknowledged: acknowledged.length, failures, longestGapMs };
  };
}
