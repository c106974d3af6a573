// The machines of scaling pools, as EC2 and Kubernetes show them. Nothing here uses the product's own code to look.
import assert from "node:assert/strict";
import type { TestContext } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { isReady, listPods, nodes, taintKeys } from "./objects";
import { startRequests } from "./requests";
import { apply, eventually, get, kubectl } from "./run";
import { inventory, outputs, up } from "./stack";
import { budget, graceful, service } from "./workloads";

export async function machinesOf(pool: string) {
  const { instances } = await inventory();
  return instances
    .filter(({ tags }) => tags["kubeadm-aws:pool"] === pool)
    .map((instance) => ({ ...instance, name: `${pool}-auto-${instance.id}` }));
}

export const namesOf = async (pool: string) => (await machinesOf(pool)).map(({ name }) => name).sort();

/** Waits until the pool has that many machines, each with a Node that takes pods, and no other Node. */
export function settled(pool: string, count: number, seconds = 240): Promise<string[]> {
  return eventually(seconds, async () => {
    const [names, seen] = [await namesOf(pool), await nodes(`--selector=kubeadm-aws/pool=${pool}`)];
    assert.equal(names.length, count);
    assert.deepEqual(seen.map(({ metadata }) => metadata.name).sort(), names);
    for (const node of seen) {
      assert.ok(isReady(node) && !node.spec.unschedulable, node.metadata.name);
      assert.doesNotMatch(taintKeys(node).join(), /startup-taint|node\.kubernetes\.io/);
    }
    return names;
  });
}

/** Two replicas behind a Service, with a budget. */
export async function deployShop(podSpec = {}): Promise<void> {
  const shop = graceful("shop", 2);
  Object.assign(shop.spec.template.spec, podSpec);
  await apply(shop, service("shop", 30080), budget("shop", 1));
  await kubectl("rollout", "status", "deployment/shop", "--timeout=240s", "--request-timeout=0");
}

export const shopNodes = async () => (await listPods("--selector=app=shop")).map(({ spec }) => spec.nodeName);

/** Does the work while a control plane asks the shop, which must never fail. Gives the most machines that the pool had. */
export async function seamlessly(t: TestContext, pool: string, work: () => Promise<unknown>): Promise<number> {
  const url = `http://${(await get("service", "shop")).spec.clusterIP}`;
  const stop = await startRequests((await outputs()).controlPlanes[0].nodeName, url);
  const start = Date.now();
  let [most, working] = [0, true];
  const watch = async () => {
    for (; working; await sleep(1500)) most = Math.max(most, (await machinesOf(pool)).length);
  };
  await Promise.all([work().finally(() => (working = false)), watch()]);
  t.diagnostic(
    `${Math.round((Date.now() - start) / 1000)} s; ${await stop()} requests, none failed; at most ${most} machines`,
  );
  return most;
}

export const assertNoMoreToDo = () => up("--expect-no-changes");

/** The first moment at which each of the checks passes, in seconds from now. They are asked twice a second. */
export async function timeline(checks: Record<string, () => Promise<unknown>>, limit = 400): Promise<string> {
  const start = Date.now();
  const reached = Object.entries(checks).map(async ([what, check]) => {
    while (!(await check())) {
      assert.ok(Date.now() - start < limit * 1000, `never: ${what}`);
      await sleep(500);
    }
    return `${what} after ${((Date.now() - start) / 1000).toFixed(1)} s`;
  });
  return (await Promise.all(reached)).join("; ");
}

/** The moments in the arrival of a machine that is not among `before`. */
export function arrival(pool: string, before: string[]) {
  const newNode = async () =>
    (await nodes(`--selector=kubeadm-aws/pool=${pool}`)).find(({ metadata }) => !before.includes(metadata.name));
  let shared: ReturnType<typeof newNode> | undefined;
  const node = () => (shared ??= newNode().finally(() => (shared = undefined)));
  return {
    launched: async () => (await namesOf(pool)).some((name) => !before.includes(name)),
    registered: node,
    marked: async () => (await node())?.metadata.labels["kubeadm-aws/marked"],
    Ready: () => node().then((found) => found && isReady(found)),
  };
}
