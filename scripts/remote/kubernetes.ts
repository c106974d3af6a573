// The Kubernetes API, through whichever server answers.
import { apiPort } from "../../components/model/api-port";
import type { Credentials } from "../../components/model/step-inputs";
import type { Clock } from "./clock";
import { reason, Refusal } from "./errors";
import type { Io, Method, Reply } from "./io";
import { complaint, type Reader } from "./replies";
import { waitFor } from "./retry";

export interface Metadata {
  name: string;
  namespace?: string;
  uid?: string;
  resourceVersion?: string;
  labels?: Record<string, string>;
  annotations?: Record<string, string>;
  ownerReferences?: { kind: string; name?: string; controller?: boolean }[];
  creationTimestamp?: string;
  deletionTimestamp?: string;
}

export const systemPath = "/api/v1/namespaces/kube-system";

/** Each API server that runs keeps its own address in this. */
export const apiServersPath = "/apis/discovery.k8s.io/v1/namespaces/default/endpointslices/kubernetes";

export interface ApiServers {
  endpoints: { addresses: string[] }[] | null;
}

export function addressesIn(servers: ApiServers | undefined): string[] {
  return servers?.endpoints?.flatMap(({ addresses }) => addresses) ?? [];
}

export class Kubernetes {
  readonly read: Reader = (path) => this.get(path);
  private current?: Promise<string>;

  /** With `clusterUid`, a server of any other cluster counts as not answering. */
  constructor(
    private readonly io: Pick<Io, "clock" | "call">,
    readonly addresses: string[],
    private readonly credentials: Credentials,
    private readonly clusterUid?: string,
    private readonly patienceSeconds = 90,
  ) {}

  get clock(): Clock {
    return this.io.clock;
  }

  /** One attempt at one server, whose certificate must have `name`. */
  callAt(address: string, method: Method, path: string, body?: object, name = address): Promise<Reply> {
    return this.io.call({ address, name, port: apiPort, credentials: this.credentials }, method, path, body);
  }

  /** Asks one address which cluster it serves. */
  async identify(address: string, name = address): Promise<Reply & { uid: string }> {
    const reply = await this.callAt(address, "GET", systemPath, undefined, name);
    if (reply.status !== 200) throw new Error(`${address}: ${complaint(reply)}`);
    const { uid = "" } = (reply.body as { metadata: Metadata }).metadata;
    if (this.clusterUid === undefined || uid === this.clusterUid) return { ...reply, uid };
    throw new Refusal(
      `${address} serves another cluster: its kube-system UID is ${uid}, not ${this.clusterUid}. Find the control ` +
        "plane that does and terminate it. If the stack has it, raise its slot's generation too.",
    );
  }

  /** The addresses of the API servers that hold a lease. */
  async listedServers(): Promise<string[]> {
    return addressesIn(await this.get<ApiServers>(apiServersPath));
  }

  /** Gives the first reply that is the API's verdict, and not a server's trouble. */
  request(method: Method, path: string, body?: object): Promise<Reply> {
    return waitFor(
      this.clock,
      (why) => why,
      this.patienceSeconds,
      async () => {
        try {
          let reply = await this.callAt(await (this.current ??= this.choose()), method, path, body);
          // A server that has just restarted forbids everything, until it has read the roles.
          if (reply.status === 403) reply = await this.callAt(await (this.current = this.choose()), method, path, body);
          const busy = reply.status === 429 && !path.endsWith("/eviction");
          if (busy || reply.status > 500 || (reply.status === 500 && !path.endsWith("/eviction"))) {
            throw new Error(complaint(reply));
          }
          return reply;
        } catch (error) {
          this.current = undefined;
          throw new Error(`The Kubernetes API does not answer: ${reason(error)}`);
        }
      },
    );
  }

  async get<Kind>(path: string): Promise<Kind | undefined> {
    const reply = await this.expect([404], "GET", path);
    return reply.status === 404 ? undefined : (reply.body as Kind);
  }

  async list<Kind>(path: string, query: Record<string, string> = {}): Promise<Kind[]> {
    const reply = await this.expect([], "GET", `${path}?${new URLSearchParams(query).toString()}`);
    return (reply.body as { items: Kind[] }).items;
  }

  /** An object that exists already is left as it is: a lost reply may hide an attempt that worked. */
  async create(path: string, object: object): Promise<void> {
    await this.expect([409], "POST", path, object);
  }

  /** A JSON merge patch. */
  async patch(path: string, changes: object): Promise<void> {
    await this.expect([], "PATCH", path, changes);
  }

  /** Makes the object, or gives these fields to the one that exists. */
  async put(collection: string, name: string, fields: object): Promise<void> {
    const { status } = await this.expect([404], "PATCH", `${collection}/${name}`, fields);
    if (status === 404) await this.create(collection, { metadata: { name }, ...fields });
  }

  async delete(path: string): Promise<void> {
    await this.expect([404], "DELETE", path);
  }

  private choose(): Promise<string> {
    return Promise.any(this.addresses.map((address) => this.identify(address).then(() => address)));
  }

  private async expect(tolerated: number[], method: Method, path: string, body?: object): Promise<Reply> {
    const reply = await this.request(method, path, body);
    if (reply.status < 300 || tolerated.includes(reply.status)) return reply;
    throw new Error(`${method} ${path}: ${complaint(reply)}`);
  }
}
