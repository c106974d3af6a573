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

type Pod = Awaited<ReturnType<typeof podOf>>;

async function reaches({ metadata }: Pod, { status }: Pod): Promise<boolean> {
  const curl = ["curl", "-fsS", "-m", "2", `${status.podIP}:8080`];
  const { status: code, output } = await attempt("kubectl", [
    "exec",
    "-n",
    metadata.namespace ?? "default",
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
    const seen = await Promise.all(
      pairs.map(async ([from, to]) => ((await reaches(await podOf(from), await podOf(to))) ? `${from} ${to}` : [])),
    );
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

/** By the pods of `assertPodNetwork`, one on each node. */
export async function assertEnforcedEverywhere(): Promise<void> {
  const pods = await listPods("--selector=app=web");
  const reached = () => Promise.all(pods.map((pod, index) => reaches(pods[(index + 1) % pods.length], pod)));
  const assertAll = (open: boolean) =>
    eventually(60, async () => assert.deepEqual(new Set(await reached()), new Set([open])));
  await policy("closed", { podSelector: { matchLabels: { app: "web" } }, policyTypes: ["Ingress"] }, "default");
  await assertAll(false).finally(() => kubectl("delete", "networkpolicy", "closed"));
  await assertAll(true);
}
