// The proof that ends an `up`, in the simulation: each broken link is named, and its fix works.
import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { placePods } from "../../scripts/engine/network/probe";
import { addRevision, brokenImage, fixedInterface, flannelPrefix, installDaemon } from "../simulation/cluster/network";
import { keyOf } from "../simulation/cluster/store";
import { type Simulated, simulated } from "./support/simulated";

const said = ({ world }: Simulated) => world.trace.join("\n");
const small = { controlPlanes: 1, pools: { general: 1 } };
const dnsPods = (c: Simulated) =>
  c.store.list("pods").filter(({ metadata }) => metadata.labels["k8s-app"] === "kube-dns");

describe("the network's proof", () => {
  it("puts a pod on the first Node of each pool, and makes at least two", () => {
    const placed = (names: string) =>
      placePods(names.split(" ").map((slot) => `${slot}-i-0`))
        .join(" ")
        .replaceAll("-i-0", "");
    assert.equal(placed("a-1 b-0 a-0 control-plane-2 b-1"), "a-1 b-0 control-plane-2");
    assert.equal(placed("a-2 a-1 a-0"), "a-2 a-1");
    assert.equal(placed("a-0"), "a-0 a-0");
  });

  simulated("ends an up, and leaves nothing", async (c) => {
    assert.match(said(c), /step verify[^]*New pods on \S+, \S+ reach each other, and resolve and reach a new Service/);
    assert.doesNotMatch(JSON.stringify([c.store.list("pods"), c.store.list("services")]), /probe/);
  });

  simulated(
    "finds a flannel that cannot start, though a dead worker holds its rollout back",
    async (c) => {
      c.world.powerOff(c.machine("general-0"));
      await c.world.clock.sleep(90);
      const message = /flannel does not run on control-plane-0-\S+: ImagePullBackOff. Mend or revert/;
      await c.upFails(message, { label: "other", flannel: brokenImage });
      await c.statusSays(message);
      await c.up({ flannel: "first" });
      await c.up(c.replacing("general-0"));
    },
    small,
  );

  simulated("takes a pod as current when an upgrade has changed only its template's hash", async (c) => {
    addRevision(c.store, "flannel", "rehashed");
    await c.up({ label: "other" });
  });

  simulated("lets an --iface be taken out in the middle of a move", async (c) => {
    await c.up({ flannel: fixedInterface });
    await c.upFails(/take any --iface out/, { secondInterface: true, advertiseOn: "secondary" });
    await c.up({ flannel: "first" });
  });

  simulated("lets a broken flannel be mended in the middle of a move", async (c) => {
    await c.upFails(/flannel does not run/, { flannel: brokenImage });
    await c.upFails(/general-0-\S+ flannel does not use.*Mend or revert/, {
      secondInterface: true,
      advertiseOn: "secondary",
    });
    await c.up({ flannel: "first" });
  });

  simulated(
    "keeps the old machine as it is while kube-proxy is locked out",
    async (c) => {
      const { name } = c.machine("general-0");
      const message = /but not a new Service: kube-proxy does not route it. Revert the last edit/;
      await c.upFails(message, { otherIssuer: true, ...c.replacing("general-0") });
      assert.equal(c.store.get("nodes", name).spec.unschedulable, undefined);
      await c.statusSays(message);
      await c.up({ otherIssuer: undefined });
    },
    small,
  );

  simulated(
    "names a kube-proxy that does not run",
    async (c) => {
      installDaemon(c.store, "kube-proxy", brokenImage);
      await c.upFails(/kube-proxy does not run on \S+ .*kubectl rollout undo/, { label: "other" });
      installDaemon(c.store, "kube-proxy", "only");
      await c.up();
    },
    small,
  );

  simulated(
    "lets a worker whose pods are cut off be replaced, though CoreDNS is on it",
    async (c) => {
      const worker = c.machine("general-0");
      for (const pod of dnsPods(c)) c.store.put("pods", keyOf(pod), { spec: { nodeName: worker.name } });
      worker.dropsPackets = true;
      const message = /does not reach those on.*slots.general-0.generation/;
      await c.statusSays(message);
      await c.upFails(message, { label: "other" });
      await c.up(c.replacing("general-0"));
    },
    small,
  );

  simulated(
    "names a worker whose pods get no address",
    async (c) => {
      c.machine("general-0").subnet = undefined;
      await c.upFails(/A new pod on general-0-\S+ gets no address.*slots.general-0.generation/, { label: "other" });
      await c.up(c.replacing("general-0"));
    },
    small,
  );

  simulated(
    "names a tunnel that ends at another address",
    async (c) => {
      const machine = c.machine("general-0");
      machine.hasSecond = true;
      c.store.put("nodes", machine.name, {
        metadata: { annotations: { [`${flannelPrefix}/public-ip`]: machine.secondIp } },
      });
      await c.upFails(/flannel on general-0-\S+ uses 10.2.*slots.general-0.generation/, { label: "other" });
      await c.up(c.replacing("general-0"));
    },
    small,
  );

  simulated("names CoreDNS", async (c) => {
    c.store.put("deployments", "kube-system/kube-dns", { spec: { replicas: 0 } });
    for (const pod of dnsPods(c)) c.store.delete("pods", keyOf(pod));
    await c.upFails(/CoreDNS does not resolve its name. Undo any change of the Deployment/, { label: "other" });
    c.store.delete("deployments", "kube-system/kube-dns");
    await c.up();
  });

  simulated("says so when its pods are refused", async (c) => {
    c.store.put("resourcequotas", "kube-system/pods", {});
    await c.upFails(/refuses a test pod.*exceeded quota.*policies and quotas admit/, { label: "other" });
    c.store.delete("resourcequotas", "kube-system/pods");
    await c.up();
  });

  simulated("can be left out of the up that removes what breaks it", async (c) => {
    c.store.put("resourcequotas", "kube-system/pods", {});
    await c.upFails(/checks.networkTest: false/, c.replacing("general-0"));
    await c.up({ networkTest: false });
    assert.match(said(c), /not tested: checks.networkTest is off/);
    c.store.delete("resourcequotas", "kube-system/pods");
  });

  simulated(
    "gives up on a large pool that is full",
    async (c) => {
      for (const machine of c.world.machines) machine.full = machine.role === "worker";
      await c.up({ label: "other" });
    },
    { controlPlanes: 1, pools: { general: 40 } },
  );

  simulated(
    "passes over full Nodes, and says so if all are",
    async (c) => {
      c.machine("general-0").full = true;
      await c.up({ label: "second" });
      assert.match(said(c), /New pods on control-plane-0-\S+ reach each other/);
      c.machine("control-plane-0").full = true;
      await c.up({ label: "third" });
      assert.match(said(c), /were not tested: each Node that was tried is full/);
      await c.up({ pools: { general: 2 } });
      assert.match(said(c), /New pods on general-1-\S+ reach each other/);
    },
    small,
  );

  simulated(
    "does without a worker that SSH does not reach",
    async (c) => {
      c.machine("general-0").cutOff = "pulumi";
      await c.up({ label: "other" });
    },
    small,
  );
});
