// As much of Kubernetes and etcd as the workers and retire steps use. A Node is Ready as soon as its machine has joined.
import { once } from "node:events";
import { readdirSync, rmSync } from "node:fs";
import { createServer } from "node:https";
import { text } from "node:stream/consumers";
import { apiPort } from "../../../components/model/api-port";
import { etcdPorts } from "../../../components/model/kubeadm/cluster-configuration";
import type { Credentials, NodesInput, WantedNode } from "../../../components/model/step-inputs";
import { nodePath, sshAnnotation } from "../../../scripts/engine/cluster/node-status";
import { marksDigest } from "../../../scripts/engine/cluster/nodes";
import { ledgerPath } from "../../../scripts/engine/ledger";
import { digestOf, type Entry, newEntry, parseEntry } from "../../../scripts/engine/ledger-entry";
import { systemPath } from "../../../scripts/remote/kubernetes";
import { merged } from "../../simulation/cluster/store";
import { onDisk, readDisk } from "./disk";

const leases = "/apis/coordination.k8s.io/v1/namespaces/kube-node-lease/leases";
const collection = /\/(nodes|leases|secrets|pods|poddisruptionbudgets|\w+webhookconfigurations)$/;

export interface Call {
  method: string;
  path: string;
  body: string;
  replyBytes: number;
}

export class Api {
  readonly calls: Call[] = [];
  private readonly objects = new Map<string, unknown>();

  /** `members` have joined already. */
  constructor({ clusterUid }: NodesInput, members: WantedNode[]) {
    const entries = members.map((node) => {
      const entry: Entry = {
        ...newEntry(node, "ready"),
        labels: Object.keys(node.labels),
        marks: marksDigest(node, { labels: Object.keys(node.labels), taints: [] }),
        limits: digestOf(node.limits),
      };
      return [node.name, JSON.stringify(entry)] as const;
    });
    this.objects.set(systemPath, { metadata: { uid: clusterUid } });
    this.objects.set(ledgerPath, { metadata: {}, data: Object.fromEntries(entries) });
    for (const { name, labels, sshUser, hostKey } of members) {
      this.register(name, labels, { [sshAnnotation]: `${sshUser} ${hostKey}` });
    }
  }

  /** As it is stored. */
  get ledger(): Record<string, string> {
    return (this.objects.get(ledgerPath) as { data: Record<string, string> }).data;
  }

  isReady(name: string): boolean {
    const entry = this.ledger[name];
    return this.objects.has(nodePath(name)) && parseEntry(entry ?? "")?.state === "ready";
  }

  /** On every address. Returns what stops it. */
  async listen(credentials: Credentials): Promise<() => Promise<unknown>> {
    const server = createServer({ ...credentials, requestCert: true }, async (request, response) => {
      const [method = "", path = ""] = [request.method, request.url?.split("?")[0]];
      const body = await text(request);
      const result = this.answer(method, path, body);
      const reply = JSON.stringify(result ?? { message: "not found" });
      this.calls.push({ method, path, body, replyBytes: reply.length });
      response.writeHead(result ? 200 : 404).end(reply);
    });
    // `retire` looks for members that the ledger lacks.
    const etcd = createServer(credentials, (_, response) => response.end('{"members": []}'));
    await Promise.all([once(server.listen(apiPort), "listening"), once(etcd.listen(etcdPorts.client), "listening")]);
    return () => Promise.all([server, etcd].map((each) => once(each.close(), "close")));
  }

  private answer(method: string, path: string, body: string): unknown {
    this.registerJoined();
    if (method === "POST") {
      const object = JSON.parse(body) as { metadata: { name: string } };
      this.objects.set(`${path}/${object.metadata.name}`, object);
      return object;
    }
    if (collection.test(path)) {
      return { items: [...this.objects].filter(([key]) => key.startsWith(`${path}/`)).map(([, object]) => object) };
    }
    const object = this.objects.get(path);
    if (method === "DELETE") this.objects.delete(path);
    // Like the real one, it answers a patch with the whole object.
    if (method === "PATCH" && object) return this.objects.set(path, merged(object, JSON.parse(body))).get(path);
    return object;
  }

  private registerJoined(): void {
    for (const file of readdirSync(onDisk("/joins")).filter((name) => !name.startsWith("."))) {
      this.register((JSON.parse(readDisk(`/joins/${file}`)) as { name: string }).name, {});
      rmSync(onDisk(`/joins/${file}`));
    }
  }

  private register(name: string, labels: object, annotations = {}): void {
    const status = {
      conditions: [
        { type: "Ready", status: "True" },
        { type: "NetworkUnavailable", status: "False" },
      ],
    };
    this.objects.set(nodePath(name), { metadata: { name, labels, annotations }, spec: {}, status });
    const spec = {
      // No kubelet is ever silent.
      get renewTime() {
        return new Date().toISOString();
      },
    };
    this.objects.set(`${leases}/${name}`, { metadata: { name }, spec });
  }
}
