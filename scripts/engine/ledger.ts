// The list of Nodes that this stack made, kept in the cluster. An entry is written before its machine joins and
// deleted after it has left. A machine with one is never deleted. ledger-repair.ts puts back what is lost.
import { isDeepStrictEqual } from "node:util";
import { apiPort } from "../../components/model/api-port";
import type { Credentials } from "../../components/model/step-inputs";
import type { Io } from "../remote/io";
import { type Kubernetes, type Metadata, systemPath } from "../remote/kubernetes";
import { complaint, readerOf } from "../remote/replies";
import { type Entry, parseEntry } from "./ledger-entry";
import type { Transition } from "./transitions";

export const ledgerName = "kubeadm-aws-nodes";
export const ledgerPath = `${systemPath}/configmaps/${ledgerName}`;
const keysAnnotation = "kubeadm-aws/keys-digest";
const rotationAnnotation = "kubeadm-aws/published-keys";

export interface StoredLedger {
  metadata: Metadata;
  data?: Record<string, string>;
}

/** The names in the ledger, by one call to a load balancer and with no SSH. */
export async function peekAtLedger(io: Io, host: string, credentials: Credentials): Promise<string[] | undefined> {
  const stored = await readerOf(io, { address: host, port: apiPort, credentials })<StoredLedger>(ledgerPath);
  return stored && Object.keys(stored.data ?? {});
}

/** Gives a machine's new entry from its present one, or undefined to take it out. */
type Change = (entry: Entry | undefined) => Entry | undefined;

/** Two steps share the ledger while a new cluster's nodes join. */
const conflictSeconds = 300;

export class Ledger {
  /** As this step last read or wrote them, without those that cannot be read. */
  readonly entries = new Map<string, Entry>();
  private lastWrite: Promise<unknown> = Promise.resolve();

  private constructor(
    private readonly api: Kubernetes,
    private stored?: StoredLedger,
  ) {
    for (const [name, json] of Object.entries(stored?.data ?? {})) {
      const entry = parseEntry(json);
      if (entry) this.entries.set(name, entry);
    }
  }

  /** It may be gone or wrong, so steps get theirs from `repairLedger`. */
  static async read(api: Kubernetes): Promise<Ledger> {
    return new Ledger(api, await api.get<StoredLedger>(ledgerPath));
  }

  /** Its existence marks a new cluster as complete. */
  static async create(api: Kubernetes, entries: Map<string, Entry>, keysDigest?: string): Promise<void> {
    await api.create(`${systemPath}/configmaps`, {
      metadata: { name: ledgerName, annotations: { [keysAnnotation]: keysDigest } },
      data: Object.fromEntries([...entries].map(([node, entry]) => [node, JSON.stringify(entry)])),
    });
  }

  /** Of the keys that the cluster was made with. */
  get keysDigest(): string | undefined {
    return this.stored?.metadata.annotations?.[keysAnnotation];
  }

  /** Those that the Secrets are encrypted with. It goes back with them in a restore. */
  get publishedKeys(): string | undefined {
    return this.stored?.metadata.annotations?.[rotationAnnotation];
  }

  /** Null takes the claim back. */
  recordPublishedKeys(keys: string | null): Promise<void> {
    return this.write(new Map(), { [rotationAnnotation]: keys });
  }

  /** Of a machine that must have one. */
  get(name: string): Entry {
    const entry = this.entries.get(name);
    if (!entry) throw new RangeError(`${name} is not in the ledger.`);
    return entry;
  }

  ofRole(role: Entry["role"]): [string, Entry][] {
    return [...this.entries].filter(([, entry]) => entry.role === role);
  }

  /** Makes these the entries, in place of those that were read. */
  async replaceAll(entries: Map<string, Entry>): Promise<void> {
    const names = new Set([...Object.keys(this.stored?.data ?? {}), ...entries.keys()]);
    const wrong = [...names].filter(
      (name) => !entries.has(name) || !sameJson(entries.get(name), this.entries.get(name)),
    );
    if (!this.stored) {
      await Ledger.create(this.api, entries);
      this.stored = await this.api.get<StoredLedger>(ledgerPath);
    }
    await this.write(new Map(wrong.map((name) => [name, () => entries.get(name)])));
  }

  /** For a ledger that was made again. */
  recordKeys(keysDigest: string): Promise<void> {
    return this.write(new Map(), { [keysAnnotation]: keysDigest });
  }

  /** In place of any entry that the machine has. */
  add(name: string, entry: Entry): Promise<void> {
    return this.write(new Map([[name, () => entry]]));
  }

  /** Several machines take one call, since each call stores and returns the whole ledger. */
  record(names: string | string[], transition: Transition): Promise<void> {
    const change =
      (name: string): Change =>
      (entry = this.get(name)) => ({ ...entry, ...transition(entry) });
    return this.write(new Map([names].flat().map((name) => [name, change(name)])));
  }

  remove(name: string): Promise<void> {
    return this.write(new Map([[name, () => undefined]]));
  }

  /** The only writer. It takes one change at a time, so that a step's own changes never conflict. */
  private write(changes: Map<string, Change>, annotations?: object): Promise<void> {
    const written = this.lastWrite.then(async () => {
      const end = this.api.clock.now() + conflictSeconds * 1000;
      while (!(await this.tryToWrite(changes, annotations))) {
        if (this.api.clock.now() > end)
          throw new Error("Something else keeps changing the ledger. Stop it, and run `pulumi up` again.");
        this.stored = await this.api.get<StoredLedger>(ledgerPath);
      }
    });
    this.lastWrite = written.catch(() => undefined);
    return written;
  }

  /** False if the ledger has changed since it was read. */
  private async tryToWrite(changes: Map<string, Change>, annotations?: object): Promise<boolean> {
    const { metadata, data = {} } = this.stored ?? {};
    const next = [...changes].map(([name, change]) => {
      const present = parseEntry(data[name] ?? "");
      const entry = change(present);
      const same = entry ? sameJson(entry, present) : !Object.hasOwn(data, name);
      return { name, entry, same };
    });
    const changed = next
      .filter(({ same }) => !same)
      .map(({ name, entry }) => [name, entry ? JSON.stringify(entry) : null] as const);
    if (changed.length > 0 || annotations) {
      const patch = {
        metadata: { resourceVersion: metadata?.resourceVersion, annotations },
        data: Object.fromEntries(changed),
      };
      const reply = await this.api.request("PATCH", ledgerPath, patch);
      if (reply.status === 409) return false;
      if (reply.status !== 200)
        throw new Error(`The ledger cannot be written: ${complaint(reply)}. Run \`pulumi up\` again.`);
      this.stored = reply.body as StoredLedger;
    }
    for (const { name, entry } of next) {
      if (entry) this.entries.set(name, entry);
      else this.entries.delete(name);
    }
    return true;
  }
}

/** Whatever the order of the fields, and whether one is absent or undefined. */
function sameJson(entry: Entry | undefined, stored: Entry | undefined): boolean {
  return isDeepStrictEqual(JSON.parse(JSON.stringify(entry ?? null)), stored);
}
