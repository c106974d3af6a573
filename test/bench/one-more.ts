// Adds one worker to a small cluster and to a large one. The program says what changes, and the shipped steps do it.
import assert from "node:assert/strict";
import { isDeepStrictEqual } from "node:util";
import type { WantedNode } from "../../components/model/step-inputs";
import type { Deployment, Resource } from "../unit/support/deployment";
import { deployWorkers, nodesInput } from "./program";
import { type Row, seconds } from "./row";
import { type StandIns, withStandIns } from "./stand-ins/cluster";

const sizes = { small: 5, large: 500 };

type Figures = Record<"resources" | "connections" | "touched" | "calls" | "seconds" | "ledgerBytes", number>;

/** Those that are created, deleted, or given other inputs. */
function changed(before: Deployment, after: Deployment): Resource[] {
  const idOf = ({ request, name }: Resource): string => `${request.getType()} ${name}`;
  const byId = ({ resources }: Deployment) => new Map(resources.map((resource) => [idOf(resource), resource]));
  const [old, wanted] = [byId(before), byId(after)];
  return [...new Map([...old, ...wanted])]
    .filter(([id]) => !isDeepStrictEqual(old.get(id)?.inputs, wanted.get(id)?.inputs))
    .map(([, resource]) => resource);
}

/** By SSH, by a write to its Node or its entry in the ledger, or by a change to one of its resources. */
function isTouched({ name, slot }: WantedNode, { api, servers }: StandIns, resources: Resource[]): boolean {
  const sshd = servers.get(name) ?? assert.fail(`${name} has no sshd.`);
  return (
    sshd.connections + sshd.drops > 0 ||
    api.calls.some(({ method, path, body }) => method !== "GET" && `${path} ${body}`.includes(name)) ||
    resources.some((resource) => resource.name.includes(`-${slot}-`))
  );
}

async function addOne(count: number): Promise<Figures> {
  const [before, after] = [await deployWorkers(count), await deployWorkers(count + 1)];
  const resources = changed(before, after);
  const steps = resources.flatMap(({ inputs }) => (inputs.create ? [String(inputs.create)] : []));
  // The first costs two more connections, to the new worker alone. The last needs real pods.
  assert.deepEqual(
    steps,
    ["host-keys", "workers", "retire", "verify"],
    "Pulumi would run other steps than this benchmark does.",
  );

  const input = nodesInput(after);
  const old = new Set(nodesInput(before).workers.map(({ name }) => name));
  const isNew = ({ name }: WantedNode): boolean => !old.has(name);
  return withStandIns(input, isNew, async (standIns) => {
    const { api, servers, step } = standIns;
    const start = performance.now();
    await step("workers");
    await step("retire");
    const elapsed = (performance.now() - start) / 1000;

    const touched = input.workers.filter((worker) => isTouched(worker, standIns, resources));
    assert.equal(touched.filter((worker) => isNew(worker) && api.isReady(worker.name)).length, 1, "It did not join.");
    // A step races all control planes and uses the first to answer, but it has connected to each by then.
    const connections = [...servers.values()].reduce((sum, sshd) => sum + sshd.connections + sshd.drops, 0);
    return {
      resources: resources.length,
      connections,
      touched: touched.length - 1,
      calls: api.calls.length,
      seconds: elapsed,
      ledgerBytes: Object.entries(api.ledger).flat().join("").length,
    };
  });
}

export async function measure(): Promise<Row[]> {
  const [small, large] = [await addOne(sizes.small), await addOne(sizes.large)];
  const row = (what: string, key: keyof Figures, show: (value: number) => string = String): Row => ({
    work: `one-more: ${what}`,
    figure: `${show(large[key])} at ${sizes.large} workers`,
    against: `${show(small[key])} at ${sizes.small}`,
    ratio: small[key] > 0 ? large[key] / small[key] : undefined,
  });
  const same = (key: keyof Figures): Row["target"] => ({ text: "the same", met: small[key] === large[key] });
  return [
    { ...row("resources that change (Pulumi's mocks)", "resources"), target: same("resources") },
    { ...row("SSH connections (real sshd; stand-in API and sudo)", "connections"), target: same("connections") },
    { ...row("other workers touched", "touched"), target: { text: "none", met: small.touched + large.touched === 0 } },
    row("API calls", "calls"),
    row("time of the two steps", "seconds", seconds),
    row("size of the ledger", "ledgerBytes", (bytes) => `${Math.round(bytes / 1000)} KB`),
  ];
}
