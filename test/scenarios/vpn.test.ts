// `access: vpn` from the first day, with Pulumi in a peer's range. The nodes keep public addresses, as their way out.
import assert from "node:assert/strict";
import { assertDestroyLeavesNothing, assertPodNetwork } from "./support/acceptance";
import { assertHealthy, cluster } from "./support/cli";
import { assertSettled, create } from "./support/invariants";
import { connects, moveTo } from "./support/run";
import { edit, inventory, outputs, up } from "./support/stack";
import { step } from "./support/story";

step("up builds the cluster from the peer", async () => {
  moveTo("peer");
  edit({ "network.access": "vpn", "workers.general.count": 1, "argocd.enabled": false });
  await create();
  await Promise.all([assertPodNetwork(), assertHealthy()]);
  assert.equal(await cluster("ssh", "general-0", "--", "echo", "in"), "in");
});

step("nothing answers on a public address, even to adminCidrs", async () => {
  const { apiEndpoint, internalApiEndpoint, controlPlanes, workers, egressIps } = await outputs();
  assert.equal(apiEndpoint, internalApiEndpoint);
  assert.equal((await inventory()).counts.eips, 0);
  assert.deepEqual(
    egressIps,
    [...controlPlanes, ...workers].map(({ publicIp }) => publicIp),
  );
  const doors = egressIps.flatMap((address) => [22, 6443].map((port) => connects("operator", address, port)));
  assert.deepEqual(await Promise.all(doors), [false, false, false, false]);
});

step("one edit moves the nodes to private subnets, behind a single NAT gateway", async () => {
  const before = await outputs();
  edit({ "network.topology": "private", "network.nat": "single" });
  await up();
  await assertSettled();
  await assertPodNetwork();
  const { apiEndpoint, egressIps } = await outputs();
  assert.deepEqual([apiEndpoint, egressIps.length], [before.apiEndpoint, 1]);
  assert.deepEqual(
    (await inventory()).instances.map(({ publicIp }) => publicIp),
    [undefined, undefined],
  );
});

step("destroy leaves nothing", assertDestroyLeavesNothing);
