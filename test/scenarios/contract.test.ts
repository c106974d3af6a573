// Holds a real cluster to what the simulated one assumes.
import { setTimeout as sleep } from "node:timers/promises";
import { systemIo } from "../../scripts/remote/system";
import { assertContract } from "../simulation/contract";
import { askEtcd } from "./support/etcd";
import { create } from "./support/invariants";
import { kubectl, lab, onNode } from "./support/run";
import { edit, outputs } from "./support/stack";
import { step } from "./support/story";

step("up builds the cluster", async () => {
  edit({ "controlPlane.count": 3, "workers.general.count": 1, "argocd.enabled": false });
  await create();
});

step("Kubernetes and etcd behave as the simulation assumes", async () => {
  const controlPlanes = (await outputs()).controlPlanes.map(({ nodeName }) => nodeName);
  const { clusters, users } = JSON.parse(await kubectl("config", "view", "--raw", "--minify", "--output=json"));
  const fields = { ...clusters[0].cluster, ...users[0].user };
  const [ca, cert, key] = ["certificate-authority", "client-certificate", "client-key"].map((name) =>
    atob(fields[`${name}-data`]),
  );
  const { hostname: address, port } = new URL(fields.server);
  await assertContract({
    controlPlanes,
    api: (...call) => systemIo.call({ address, port: Number(port), credentials: { ca, cert, key } }, ...call),
    etcd: (...call) => askEtcd(controlPlanes[0], ...call),
    runEtcd: (name, running) =>
      onNode(name, running ? "systemctl start kubelet" : "systemctl stop kubelet; pkill -KILL -x etcd"),
    powerOff: (name) => lab("power-off", name),
    wait: (seconds) => sleep(seconds * 1000),
  });
});
