// One control plane and two workers, as Pulumi.lab.yaml has it; then everything that can be done to workers.
import assert from "node:assert/strict";
import { acceptance, assertDestroyLeavesNothing } from "./support/acceptance";
import { create } from "./support/invariants";
import { nodeSetup } from "./support/node-setup";
import { lab } from "./support/run";
import { assertNoSecretShown } from "./support/secrets";
import { edit, fails, inventory, resources, upFails } from "./support/stack";
import { step } from "./support/story";
import { workerChanges } from "./support/worker-changes";

step("bad settings are all reported, and nothing is made", async () => {
  const revert = edit({ "controlPlane.count": 2, "workers.general.cuont": 3, "network.podCidr": "10.0.0.0/8" });
  const output = await upFails(/controlPlane\.count: Use 1, 3 or 5/);
  assert.match(output, /workers\.general\.cuont: .*Did you mean "count"/);
  assert.match(output, /network\.podCidr: 10\.0\.0\.0\/8 overlaps network\.vpcCidr/);
  assert.deepEqual(
    (await resources()).filter(({ type }) => type !== "pulumi:pulumi:Stack"),
    [],
  );
  revert();
});

step("a failure of cloud-init is shown with its cause", async () => {
  const revert = edit({ kubernetesVersion: "1.34.99", "workers.general.count": 0, "argocd.enabled": false });
  assert.match(await upFails(/Version '1\.34\.99-\*' for 'kubelet' was not found/), /cloud-init failed/);
  revert();
});

step("with that mended, up builds the cluster on the same control plane", async () => {
  const [failed] = (await inventory()).instances;
  await create();
  assert.ok((await inventory()).instances.some(({ id }) => id === failed.id));
});

acceptance();

nodeSetup();

step("the preview refuses what a live cluster cannot follow", async () => {
  const revert = edit({ "network.serviceCidr": "10.112.0.0/12", "network.zones": 2 });
  assert.match(
    await fails(/network\.serviceCidr: The cluster has 10\.96/, "preview"),
    /network\.zones: The cluster uses/,
  );
  revert();
});

workerChanges();

step("no secret was shown or stored in plain text", () => assertNoSecretShown([]));

step("destroy leaves nothing, with every machine powered off", async () => {
  for (const { id } of (await inventory()).instances) await lab("power-off", id);
  await assertDestroyLeavesNothing();
});
