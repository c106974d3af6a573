// Each makes `up` fail in the simulation, reads the fix that it gives, and carries it out. The walks do the same for
// the errors that their faults cause.
import { describe } from "node:test";
import { EtcdCluster } from "../simulation/cluster/etcd";
import { ledgerKey } from "../simulation/cluster/store";
import { type Simulated, simulated } from "./support/simulated";

/** A pod that its budget never lets go, on the machine in `slot`. */
function pin(c: Simulated, slot: string): void {
  const labels = { app: "pinned" };
  const metadata = { labels, ownerReferences: [{ kind: "StatefulSet", controller: true }] };
  c.store.put("pods", "default/pinned", { metadata, spec: { nodeName: c.machine(slot).name }, status: {} });
  c.store.put("poddisruptionbudgets", "default/pinned", { spec: { selector: { matchLabels: labels } } });
}

const relax = (c: Simulated) => c.store.delete("poddisruptionbudgets", "default/pinned");

function barePod(c: Simulated, slot: string): void {
  c.store.put("pods", "default/bare", {
    metadata: { labels: {} },
    spec: { nodeName: c.machine(slot).name },
    status: {},
  });
}

/** Does `harm` just before each call that matches. */
function at(c: Simulated, call: RegExp, harm: () => unknown): void {
  c.stack.strike = (made) => void (call.test(made) && harm());
}

const calm = (c: Simulated) => void (c.stack.strike = () => undefined);

describe("the fix that up gives works for", () => {
  simulated(
    "a half-made cluster on a machine that was replaced",
    async (c) => {
      at(c, /POST .*configmaps$/, () => c.stack.kill());
      await c.upFails(/killed/);
      calm(c);
      await c.upFails(/Terminate the old control-plane instances/, c.replacing("control-plane-0"));
      c.world.etcd = undefined;
      c.world.terminate(c.machine("control-plane-0"));
      await c.up();
    },
    { built: false, controlPlanes: 1 },
  );

  simulated(
    "a cluster whose API is silent when its first step runs again",
    async (c) => {
      const machine = c.machine("control-plane-0");
      const { apiServer } = machine;
      machine.apiServer = undefined;
      c.stack.finished.delete("bootstrap");
      await c.upFails(/no other is started. Mend its API servers/);
      machine.apiServer = apiServer;
      await c.up();
    },
    { controlPlanes: 1 },
  );

  simulated("a changed pod range", async (c) => {
    await c.upFails(/network.podCidr: The cluster has pods and cannot change. Set it back/, { podSubnet: "other" });
    await c.up({ podSubnet: "pods" });
  });

  simulated("something else that keeps writing the ledger", async (c) => {
    at(c, /PATCH .*kubeadm-aws-nodes/, () => c.store.put("configmaps", ledgerKey, {}));
    await c.upFails(/keeps changing the ledger. Stop it/, { label: "other" });
    calm(c);
    await c.up();
  });

  simulated("a ledger that is deleted under it", async (c) => {
    at(c, /PATCH .*kubeadm-aws-nodes/, () => c.store.delete("configmaps", ledgerKey));
    await c.upFails(/The ledger cannot be written.*Run `pulumi up` again/, { maxPods: 50 });
    calm(c);
    await c.up();
  });

  simulated("something else that keeps undoing an action", async (c) => {
    const path = "kube-system/kubeadm-config";
    const before = c.store.get("configmaps", path).data;
    at(c, /PATCH .*kubeadm-config/, () =>
      c.world.clock.after(0.001, () => c.store.put("configmaps", path, { data: before })),
    );
    await c.upFails(/Something keeps undoing "publish". Stop it/, { certSans: ["other"] });
    calm(c);
    await c.up();
  });

  simulated("a drain that a budget blocks, by relaxing that", async (c) => {
    pin(c, "general-1");
    await c.upFails(/was not drained in 300 s.*relax their budget/, { pools: { general: 1 } });
    relax(c);
    await c.up();
  });

  simulated(
    "a slow drain of a pool that was removed, by more time",
    async (c) => {
      pin(c, "extra-0");
      await c.upFails(/put the pool back with count: 0 and raise workers.extra.drainTimeoutSeconds/, {
        pools: { general: 2 },
      });
      c.world.clock.after(500, () => relax(c));
      await c.up({ pools: { general: 2, extra: 0 }, retiring: { drainTimeoutSeconds: 900 } });
    },
    { pools: { general: 2, extra: 1 } },
  );

  simulated("local data, by deleting it", async (c) => {
    barePod(c, "general-1");
    await c.upFails(/holds the only copy of something. Move or delete that/, { pools: { general: 1 } });
    c.store.delete("pods", "default/bare");
    await c.up();
  });

  simulated(
    "local data in a pool that was removed, by giving it up",
    async (c) => {
      barePod(c, "extra-0");
      await c.upFails(/put the pool back with count: 0 and set workers.extra.discardLocalData/, {
        pools: { general: 2 },
      });
      await c.up({ pools: { general: 2, extra: 0 }, retiring: { discardLocalData: true } });
    },
    { pools: { general: 2, extra: 1 } },
  );

  simulated("new drift after a repair that failed in a drain", async (c) => {
    pin(c, "general-1");
    c.store.put("nodes", c.machine("general-0").name, { metadata: { labels: { tier: null } } });
    await c.upFails(/was not drained/, { pools: { general: 1 } });
    c.store.delete("nodes", c.machine("general-0").name);
    relax(c);
    await c.up();
  });

  simulated("a control plane that was leaving, has lost its Node, and is wanted again", async (c) => {
    const { name } = c.machine("control-plane-0");
    at(c, /cluster\/member\/remove|transfer-leadership/, () => c.stack.kill());
    await c.upFails(/killed/, c.replacing("control-plane-0"));
    calm(c);
    c.store.delete("nodes", name);
    await c.upFails(/registers no Node.*raising slots.control-plane-0.generation/, { generations: {} });
    await c.up(c.replacing("control-plane-0"));
  });

  simulated("a move while a control plane that was removed from etcd is down", async (c) => {
    c.world.etcd.members.pop();
    c.world.powerOff(c.machine("control-plane-2"));
    const move = { secondInterface: true, advertiseOn: "secondary" } as const;
    await c.upFails(/control-plane-2-\S+ does not answer, so it cannot take the new settings/, move);
    await c.up(c.replacing("control-plane-2"));
  });

  simulated("an upgrade whose drain is blocked", async (c) => {
    pin(c, "control-plane-1");
    await c.upFails(/Relax the budget or delete the pods[^]*stops at control-plane-1/, { kubernetesVersion: "1.34.0" });
    relax(c);
    await c.up();
  });

  simulated(
    "a pool that is too old for an upgrade",
    async (c) => {
      await c.upFails(/too old.*Set kubernetesVersion back, and upgrade its pool/, { kubernetesVersion: "1.34.0" });
      await c.up({ kubernetesVersion: "1.33.0", workerVersion: undefined });
      await c.up({ kubernetesVersion: "1.34.0" });
    },
    { workerVersion: "1.30.0" },
  );

  simulated("a restore that also removes members", async (c) => {
    await c.upFails(/restore first and remove it afterwards/, { ...c.restoring(), controlPlanes: 1 });
    await c.up({ controlPlanes: 3 });
    await c.up({ controlPlanes: 1 });
  });

  simulated("a new Node that never turns Ready", async (c) => {
    at(c, /PATCH .*nodes\/general-2/, () => c.world.powerOff(c.machine("general-2")));
    await c.upFails(/cannot take pods[^]*raise slots.general-2.generation/, { pools: { general: 3 } });
    calm(c);
    await c.up(c.replacing("general-2"));
  });

  simulated("a kubelet that does not take its new address", async (c) => {
    const worker = c.machine("general-0");
    at(c, /general-0\S+: move/, () => (worker.kubelet.address = "10.9.9.9"));
    await c.upFails(/does not report.*revert the edit/, { secondInterface: true, advertiseOn: "secondary" });
    calm(c);
    worker.kubelet.address = worker.privateIp;
    await c.up({ advertiseOn: "primary" });
  });

  for (const slot of ["control-plane-1", "general-0"]) {
    simulated(`an image without networkd on ${slot}, by unsetting the interface or with a new machine`, async (c) => {
      c.machine(slot).networkd = false;
      await c.upFails(/needs systemd-networkd/, { secondInterface: true });
      await c.up({ secondInterface: false });
      await c.upFails(/needs systemd-networkd/, { secondInterface: true });
      await c.up(c.replacing(slot));
    });
  }

  simulated("a control plane that serves another cluster", async (c) => {
    const stray = c.machine("control-plane-2");
    const other = new EtcdCluster("other", "main");
    other.store.put("namespaces", "kube-system", { metadata: { uid: "other" } });
    // The writer's check would end the story before the engine has looked.
    const { store } = c.world.etcd;
    Object.defineProperty(other.store, "written", { get: () => store.written, set: (n) => (store.written = n) });
    stray.startEtcd(other, other.admit(stray.privateIp, false));
    await c.upFails(/serves another cluster.*terminate it.*raise its slot's generation/, { pools: { general: 3 } });
    c.world.powerOff(stray);
    stray.terminated = true;
    c.world.machines = c.world.machines.filter((machine) => machine !== stray);
    await c.up(c.replacing("control-plane-2"));
  });
});
