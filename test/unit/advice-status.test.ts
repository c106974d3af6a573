// Each provokes a problem in the simulation, reads the fix that `status` gives, and carries it out.
import { describe } from "node:test";
import { simulated } from "./support/simulated";

describe("the fix that status gives works for", () => {
  simulated(
    "a silent Events etcd",
    async (c) => {
      delete c.machine("control-plane-1").etcd.events;
      await c.statusSays(/The Events etcd on control-plane-1-\S+ does not answer.*raise `converge`/);
      await c.up(c.converging());
    },
    { eventsEtcd: true },
  );

  simulated("a control plane that is no member", async (c) => {
    c.world.etcd.members.pop();
    await c.statusSays(/control-plane-2-\S+ is no etcd member.*raise `converge`/);
    await c.up(c.converging());
  });

  simulated(
    "a certificate that lacks a name",
    async (c) => {
      const { apiServer } = c.machine("control-plane-1");
      apiServer.configuration = { ...apiServer.configuration, certSans: [] };
      await c.statusSays(/lacks api.example.*raise `converge`/);
      await c.up(c.converging());
    },
    { certSans: ["api.example"] },
  );

  simulated("an address that was changed by hand", async (c) => {
    c.machine("control-plane-1").kubelet.address = "10.9.9.9";
    await c.statusSays(/advertises 10.9.9.9.*raising slots.control-plane-1.generation/);
    await c.up(c.replacing("control-plane-1"));
  });

  simulated("an older kubelet on a control plane", async (c) => {
    c.machine("control-plane-1").kubelet.version = "1.32.0";
    await c.statusSays(/runs 1.32.0.*raise `converge`/);
    await c.up(c.converging());
  });

  simulated("a control plane whose kubelet and etcd have stopped, before the others restart", async (c) => {
    const { kubelet, etcd } = c.machine("control-plane-2");
    kubelet.running = etcd.main.running = false;
    await c.statusSays(/is not Ready.*If it is running, raise converge/);
    await c.up(c.converging());
  });

  simulated("the stack's own objects, edited or deleted", async (c) => {
    c.store.put("clusterroles", "kubeadm-aws-nodes", { rules: [] });
    c.store.put("validatingadmissionpolicybindings", "kubeadm-aws-nodes", { spec: { validationActions: ["Warn"] } });
    c.store.delete("poddisruptionbudgets", "kube-system/kubeadm-aws-coredns");
    await c.statusSays(/clusterroles\S+ was edited[^]*bindings\S+ was edited[^]*budgets\S+ is missing.*`pulumi up`/);
    await c.up();
  });

  simulated("nothing, when a user's budget for CoreDNS has taken the place of the stack's", async (c) => {
    const spec = { selector: { matchLabels: { "k8s-app": "kube-dns" } } };
    c.store.put("poddisruptionbudgets", "kube-system/theirs", { spec });
    c.store.delete("poddisruptionbudgets", "kube-system/kubeadm-aws-coredns");
  });

  simulated("a cordon", async (c) => {
    const { name } = c.machine("general-0");
    c.store.put("nodes", name, { spec: { unschedulable: true } });
    await c.statusSays(/is cordoned.*kubectl uncordon general-0/);
    c.store.put("nodes", name, { spec: { unschedulable: null } });
  });

  simulated(
    "a Pending pod",
    async (c) => {
      await c.statusSays(/default\/web-\d+ has been Pending.*workers.NAME.count/);
      await c.up({ pools: { general: 1 } });
    },
    { pools: { general: 0 } },
  );

  for (const slot of ["control-plane-1", "general-0"]) {
    simulated(`a stopped kubelet on ${slot}`, async (c) => {
      c.machine(slot).kubelet.running = false;
      await c.statusSays(/is not Ready.*If it is running, raise converge/);
      await c.up(c.converging());
    });
  }

  simulated("an etcd that has ended on a machine that runs", async (c) => {
    c.machine("control-plane-1").etcd.main.running = false;
    await c.statusSays(/control-plane-1-\S+ does not answer.*raise slots.control-plane-1.generation/);
    await c.up(c.replacing("control-plane-1"));
  });

  simulated("one API server of three that has ended", async (c) => {
    c.machine("control-plane-1").apiServer = undefined;
    await c.statusSays(/API server on control-plane-1-\S+ is not ready.*raise slots.control-plane-1.generation/);
    await c.up(c.replacing("control-plane-1"));
  });

  simulated(
    "the only API server, as up says too",
    async (c) => {
      c.machine("control-plane-0").apiServer = undefined;
      await c.statusSays(/is not ready.*take a snapshot.*and restore it/);
      await c.upFails(/no API server answers.*take a snapshot.*and restore it/, c.converging());
      await c.up(c.restoring());
    },
    { controlPlanes: 1 },
  );

  simulated("someone else's dead voter, as up says too", async (c) => {
    c.world.etcd.admit("10.9.9.9", false);
    await c.statusSays(/10.9.9.9 does not answer. It is no machine of this stack.*take it out of the cluster/);
    await c.upFails(/is not healthy.*take it out of the cluster/, { kubernetesVersion: "1.34.0" });
    await c.upFails(/admits no new member.*out of etcd with etcdctl/, { controlPlanes: 5 });
    c.world.etcd.members.pop();
    await c.up();
  });

  simulated("someone else's learner, as up says too", async (c) => {
    c.world.etcd.admit("10.9.9.9", true);
    await c.statusSays(/10.9.9.9 has not finished joining.*remove it with etcdctl/);
    await c.upFails(/one learner at a time.*remove it with etcdctl/, { controlPlanes: 5 });
    c.world.etcd.members.pop();
    await c.up();
  });
});
