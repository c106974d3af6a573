// etcd, kube-apiserver and kube-scheduler on loopback, with no kubelet and no controller.
import type { ChildProcess } from "node:child_process";
import { randomUUID } from "node:crypto";
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { Agent, request } from "node:https";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { text } from "node:stream/consumers";
import { CACHE } from "../../lab/paths";
import { type Command, eventually, exitStatus, run, start, tethered } from "../../lab/process";

export type Api = <Reply>(method: string, path: string, body?: object) => Promise<Reply>;

const ports = { etcd: 23790, peer: 23800, api: 16443 };

/** A second profile, with the same filters, in which preferred node affinity is the only score. */
export const steeredScheduler = "steered";

function schedulerConfiguration(kubeconfig: string): object {
  const score = { disabled: [{ name: "*" }], enabled: [{ name: "NodeAffinity", weight: 1 }] };
  return {
    apiVersion: "kubescheduler.config.k8s.io/v1",
    kind: "KubeSchedulerConfiguration",
    clientConnection: { kubeconfig, qps: 5000, burst: 5000 },
    leaderElection: { leaderElect: false },
    profiles: [{ schedulerName: "default-scheduler" }, { schedulerName: steeredScheduler, plugins: { score } }],
  };
}

function locate(program: string): string {
  const inside = (parent: string, bin: string) =>
    existsSync(join(CACHE, parent))
      ? readdirSync(join(CACHE, parent)).map((name) => join(CACHE, parent, name, bin))
      : [];
  const folders = [
    ...inside("tools", "bin"),
    ...inside("artifacts", "usr/bin"),
    ...(process.env.PATH ?? "").split(delimiter),
  ];
  const found = folders.map((folder) => join(folder, program)).find((path) => existsSync(path));
  if (!found)
    throw new Error(`${program} is neither in ${CACHE} nor on the PATH. Run "npm run test:lab -- scheduler".`);
  return found;
}

function client(ca: Buffer, token: string): Api {
  const agent = new Agent({ ca, keepAlive: true, maxSockets: 8 });
  const headers = { authorization: `Bearer ${token}`, "content-type": "application/json" };
  return async (method, path, body) => {
    const [status, reply] = await new Promise<[number, string]>((resolve, reject) => {
      request({ host: "127.0.0.1", port: ports.api, method, path, agent, headers }, (response) => {
        text(response).then((all) => resolve([response.statusCode ?? 0, all]), reject);
      })
        .on("error", reject)
        .end(body && JSON.stringify(body));
    });
    if (status >= 300) throw new Error(`${method} ${path}: ${reply}`);
    return reply.startsWith("{") ? JSON.parse(reply) : reply;
  };
}

/** The servers end when `work` does, or when this process does, however it ends. */
export async function withScheduler<T>(work: (api: Api) => Promise<T>): Promise<T> {
  const folder = mkdtempSync(join(tmpdir(), "scheduler-"));
  const file = (name: string) => join(folder, name);
  const servers: { child: ChildProcess; ended: Promise<number> }[] = [];
  const serve = (program: string, flags: Record<string, string | number | boolean>) => {
    const command: Command = [locate(program), ...Object.entries(flags).map(([flag, value]) => `--${flag}=${value}`)];
    const child = start(tethered(command), file(`${program}.log`));
    servers.push({ child, ended: exitStatus(child) });
  };
  try {
    const [token, key, certificate] = [randomUUID(), file("key.pem"), file("certificate.pem")];
    const subject = ["-subj", "/CN=api", "-addext", "subjectAltName=IP:127.0.0.1"];
    await run([
      "openssl",
      "req",
      "-x509",
      "-newkey",
      "rsa:2048",
      "-nodes",
      "-keyout",
      key,
      "-out",
      certificate,
      ...subject,
    ]);
    writeFileSync(file("tokens.csv"), `${token},admin,admin,system:masters\n`);
    const kubeconfig = {
      clusters: [
        { name: "only", cluster: { server: `https://127.0.0.1:${ports.api}`, "certificate-authority": certificate } },
      ],
      users: [{ name: "only", user: { token } }],
      contexts: [{ name: "only", context: { cluster: "only", user: "only" } }],
      "current-context": "only",
    };
    writeFileSync(file("kubeconfig"), JSON.stringify(kubeconfig));

    const etcd = `http://127.0.0.1:${ports.etcd}`;
    serve("etcd", {
      "data-dir": file("etcd"),
      "listen-client-urls": etcd,
      "advertise-client-urls": etcd,
      "listen-peer-urls": `http://127.0.0.1:${ports.peer}`,
      "unsafe-no-fsync": true,
    });
    serve("kube-apiserver", {
      "etcd-servers": etcd,
      "bind-address": "127.0.0.1",
      "advertise-address": "127.0.0.1",
      "secure-port": ports.api,
      "endpoint-reconciler-type": "none",
      "tls-cert-file": certificate,
      "tls-private-key-file": key,
      "token-auth-file": file("tokens.csv"),
      "service-account-issuer": "scheduler-test",
      "service-account-key-file": key,
      "service-account-signing-key-file": key,
      "service-cluster-ip-range": "10.96.0.0/24",
      // No controller is here to make service accounts, or to lift the taint of a new Node.
      "disable-admission-plugins": "ServiceAccount,TaintNodesByCondition",
    });
    const api = await eventually("the API server", async () => {
      const fresh = client(readFileSync(certificate), token);
      await fresh("GET", "/readyz");
      return fresh;
    });
    writeFileSync(file("scheduler.json"), JSON.stringify(schedulerConfiguration(file("kubeconfig"))));
    serve("kube-scheduler", { config: file("scheduler.json"), "secure-port": 0 });
    return await work(api);
  } catch (error) {
    for (const log of readdirSync(folder).filter((name) => name.endsWith(".log"))) {
      console.error(`${log}:\n${readFileSync(file(log), "utf8").slice(-1500)}`);
    }
    throw error;
  } finally {
    for (const { child } of servers) child.kill("SIGKILL");
    await Promise.allSettled(servers.map(({ ended }) => ended));
    rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
  }
}
