// NetworkPolicies between three pods in two namespaces, on both workers.
import assert from "node:assert/strict";
import { listPods } from "./objects";
import { apply, attempt, eventually, kubectl } from "./run";
import { outputs } from "./stack";
import { deployment } from "./workloads";

const namespaces = { server: "shop", neighbour: "shop", stranger: "other" };
type App = keyof typeof namespaces;

const podOf = async (app: App) => (await listPods("-n", namespaces[app], `--selector=app=${app}`))[0];

export async function startPods(): Promise<void> {
  const [first, second] = (await outputs()).workers.map(({ nodeName }) => nodeName);
  const nodes: Record<string, string> = { server: first, neighbour: first, stranger: second };
  for (const name of ["shop", "other"]) await kubectl("create", "namespace", name);
  for (const [app, namespace] of Object.entries(namespaces)) {
    await apply({ ...deployment(app, 1, { nodeName: nodes[app] }), metadata: { name: app, namespace } });
  }
}

async function reaches(from: App, to: App): Promise<boolean> {
  const [{ metadata }, { status }] = [await podOf(from), await podOf(to)];
  const curl = ["curl", "-fsS", "-m", "2", `${status.podIP}:8080`];
  const { status: code, output } = await attempt("kubectl", [
    "exec",
    "-n",
    namespaces[from],
    metadata.name,
    "--",
    ...curl,
  ]);
  // Refused or silent. Anything else says nothing of the policy.
  assert.ok([0, 7, 28].includes(code ?? 1), output);
  return code === 0;
}

const pairs: [App, App][] = [
  ["neighbour", "server"],
  ["stranger", "server"],
  ["server", "stranger"],
];

/** Each is "FROM TO". The other pairs must be closed. */
export function assertOpen(...open: string[]): Promise<void> {
  return eventually(60, async () => {
    const seen = await Promise.all(pairs.map(async (pair) => ((await reaches(...pair)) ? pair.join(" ") : [])));
    assert.deepEqual(seen.flat(), open);
  });
}

export const assertAllOpen = () => assertOpen(...pairs.map((pair) => pair.join(" ")));

export function policy(name: string, spec: object, namespace = "shop") {
  const metadata = { name, namespace };
  return apply({
    apiVersion: "networking.k8s.io/v1",
    kind: "NetworkPolicy",
    metadata,
    spec: { podSelector: {}, ...spec },
  });
}
