import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { reclaimEtcd } from "../../scripts/cli/reclaim";
import { judgePatches } from "../../scripts/cli/status/patches";
import { affordable } from "../../scripts/engine/machines/reservation";
import { defaultQuota } from "../simulation/stack";
import { type Simulated, simulated } from "./support/simulated";

describe("a running node's reservation", () => {
  const wanted = { args: [], cpuMillis: 70, memoryMib: 1024, ecrPulls: false, configuration: {} };
  const capacity = { cpu: "2", memory: "4000Mi" };
  const pod = (cpu: string, memory: string, phase = "Running") =>
    ({ spec: { containers: [{ resources: { requests: { cpu, memory } } }] }, status: { phase } }) as never;

  it("is whole where there is room, which finished pods do not take", () =>
    assert.deepEqual(affordable(wanted, capacity, [pod("1", "1Gi"), pod("1", "2Gi", "Succeeded")], 0), {
      cpuMillis: 70,
      memoryMib: 1024,
    }));

  it("leaves pods what they request", () =>
    assert.deepEqual(affordable(wanted, capacity, [pod("1950m", "3500Mi")], 0), { cpuMillis: 50, memoryMib: 400 }));

  it("leaves them what they use, and the margin of eviction", () => {
    assert.equal(affordable(wanted, capacity, [], 3000 * 2 ** 20).memoryMib, 599);
    const strict = { ...wanted, args: ["--eviction-hard=memory.available<1Gi"] };
    assert.equal(affordable(strict, capacity, [pod("0", "3500Mi")], 0).memoryMib, 0);
  });
});

describe("a machine's patches", () => {
  const day = 86_400;
  const advice = (imageDays: number, rebootDue = 0) =>
    judgePatches(
      "web-1-i-0a",
      { kernel: "", containerd: "", imageBuilt: (1000 - imageDays) * day, rebootDue },
      1000 * day * 1000,
    ).replaceBy;

  it("name the edit for an old image or a pending reboot", () =>
    assert.deepEqual(
      [advice(90), advice(1000), advice(91), advice(1, 5)],
      [undefined, undefined, "slots.web-1.generation", "slots.web-1.generation"],
    ));
});

function fill({ world: { etcd } }: Simulated, live: number): void {
  Object.assign(etcd, { live, history: defaultQuota - live, full: [etcd.members[0].id] });
  for (const member of etcd.members) member.bytes = defaultQuota;
}

const reclaim = (c: Simulated) => reclaimEtcd(...c.stack.operator(c.settings));

describe("a full etcd", () => {
  simulated("takes writes again after the command that status gives", async (c) => {
    fill(c, 2 ** 20);
    await c.statusSays(/holds 2048 MiB of its 2048.*NOSPACE.*etcd reclaim/);
    assert.equal((await reclaim(c)).match(/holds 1.0 MiB/g).length, 3);
    await c.up({ label: "written" });
  });

  simulated("that holds only objects needs a higher quota", async (c) => {
    fill(c, defaultQuota);
    await assert.rejects(reclaim(c), /no history left to drop. Raise controlPlane.etcd.quotaGb/);
    await c.upFails(/Raise controlPlane.etcd.quotaGb/, { label: "written", certSans: ["a"] });
    await c.up({ etcdQuota: 2 * defaultQuota });
  });

  simulated("is relieved before a control plane leaves", async (c) => {
    fill(c, 1);
    await c.upFails(/No control plane can leave while etcd is full. Take that out/, { controlPlanes: 1 });
    await c.up({ controlPlanes: 3 });
  });

  simulated("is reclaimed with a member down, which another etcd is not", async (c) => {
    const machine = c.machine("control-plane-2");
    c.world.powerOff(machine);
    await assert.rejects(reclaim(c), /would cost etcd its quorum.*Start control-plane-2/);
    fill(c, 1);
    assert.match(await reclaim(c), /control-plane-2-\S+ does not answer/);
    machine.powerOn();
    await c.world.clock.sleep(30);
    await reclaim(c);
  });
});

describe("the system step", () => {
  simulated("has kubelets verified only when one from outside the stack has a certificate too", async (c) => {
    const { status } = c.store.get("nodes", c.machine("general-0").name);
    const foreign = c.world.launch("theirs-0", "worker");
    c.store.put("nodes", "theirs", {
      spec: {},
      status: { ...status, addresses: [{ type: "InternalIP", address: foreign.privateIp }] },
    });
    const beat = c.world.named;
    c.world.named = (name) => beat.call(c.world, name === "theirs" ? c.machine("general-0").name : name);
    await c.up({ verifyKubelets: true });
    assert.match(c.world.trace.join("\n"), /do not verify kubelets yet, because of theirs. .*Join them again/);
    assert.ok(!("kubelet-certificate-authority" in c.machine("control-plane-0").apiServer.configuration));
    c.store.delete("nodes", "theirs");
    c.world.terminate(foreign);
    await c.up({ label: "later" });
  });

  simulated("opens kube-proxy's metrics and spreads CoreDNS once, and leaves a user's choices", async (c) => {
    const put = (address: string, spec: object) => {
      c.store.put("configmaps", "kube-system/kube-proxy", {
        data: { "config.conf": `mode: ""\nmetricsBindAddress: "${address}"\n` },
      });
      c.store.put("deployments", "kube-system/coredns", { spec });
    };
    const seen = () => {
      const { spec } = c.store.get("deployments", "kube-system/coredns");
      const address = /metricsBindAddress: "(.*)"/.exec(
        c.store.get("configmaps", "kube-system/kube-proxy").data["config.conf"],
      )[1];
      return [address, spec.replicas, spec.template.spec.topologySpreadConstraints.length];
    };
    const restart = () => c.store.get("daemonsets", "kube-system/kube-proxy").spec.template.metadata.annotations;
    put("", { replicas: 1, template: { spec: {} } });
    await c.up({ label: "second" });
    assert.deepEqual(seen(), ["0.0.0.0:10249", 2, 2]);
    const first = restart();
    put("127.0.0.1:10249", { replicas: 5, template: { spec: { topologySpreadConstraints: [{}] } } });
    await c.up({ label: "third" });
    assert.deepEqual([seen(), restart()], [["127.0.0.1:10249", 5, 1], first]);
  });
});

describe("kube-router", () => {
  const key = "kube-system/kubeadm-aws-kube-router";

  simulated(
    "comes back when it was deleted",
    async (c) => {
      c.store.delete("daemonsets", key);
      await c.statusSays(/which enforces NetworkPolicies, is not installed in full. Run `pulumi up`/);
      await c.up();
      assert.ok(c.store.get("daemonsets", key));
    },
    { networkPolicy: true },
  );

  simulated(
    "starts again on a node that has moved",
    async (c) => {
      const uids = () =>
        ["control-plane-0", "general-0"].map(
          (slot) => c.store.get("pods", `${key}-${c.machine(slot).name}`).metadata.uid,
        );
      const before = uids();
      await c.up({ secondInterface: true, advertiseOn: "secondary" });
      assert.equal(new Set([...before, ...uids()]).size, 4);
    },
    { networkPolicy: true },
  );

  simulated(
    "fails an up while it cannot run, until it is turned off",
    async (c) => {
      const pod = `${key}-${c.machine("general-0").name}`;
      c.store.put("pods", pod, {
        status: { conditions: [], containerStatuses: [{ state: { waiting: { reason: "ImagePullBackOff" } } }] },
      });
      await c.upFails(/kube-router does not run on general-0-\S+ ImagePullBackOff.*set networkPolicy: false/, {
        label: "other",
      });
      await c.up({ networkPolicy: false });
      assert.equal(c.store.get("serviceaccounts", key), undefined);
    },
    { networkPolicy: true },
  );
});
