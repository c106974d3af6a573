import assert from "node:assert/strict";
import { listPods } from "./objects";
import { apply, eventually, kubectl } from "./run";
import { deployment } from "./workloads";

/** `kubectl cordon` exits with 0 when it fails, as it does while a webhook is out of reach. */
async function cordon(names: string[], unschedulable: boolean): Promise<void> {
  const patch = JSON.stringify({ spec: { unschedulable } });
  for (const name of names) await eventually(120, () => kubectl("patch", "node", name, "--patch", patch));
}

/** Restarts CoreDNS with only `allowed` open to it. */
export async function placeDns(allowed: string[], others: string[]): Promise<void> {
  await cordon(others, true);
  await kubectl("delete", "pods", "--namespace=kube-system", "--selector=k8s-app=kube-dns");
  await kubectl("wait", "--namespace=kube-system", "--for=condition=Ready", "pods", "--selector=k8s-app=kube-dns");
  await cordon(others, false);
  const pods = await listPods("--namespace=kube-system", "--selector=k8s-app=kube-dns");
  assert.deepEqual(
    pods.map(({ spec }) => allowed.includes(spec.nodeName ?? "")),
    [true, true],
  );
}

/** Asks the cluster's DNS five times a second from a pod on `nodeName`, with no retry. What it returns counts the answers. */
export async function startQueries(nodeName: string): Promise<() => Promise<number>> {
  const asker = deployment("asker", 1, { nodeName, terminationGracePeriodSeconds: 1 });
  const ask = "nslookup -type=a -timeout=3 -retry=1 kubernetes.default.svc.cluster.local";
  const loop = `while :; do if ${ask} 2>&1 | grep -q 'Address: 10.96.0.1$'; then echo yes; else date +%T; fi; sleep 0.2; done`;
  asker.spec.template.spec.containers[0].command = ["sh", "-c", loop];
  await apply(asker);
  const answers = async () => (await kubectl("logs", "deployment/asker")).split("\n");
  await eventually(90, async () => assert.ok((await answers()).includes("yes")));
  return async () => {
    const all = await answers();
    await kubectl("delete", "deployment", "asker", "--cascade=foreground");
    assert.deepEqual(
      all.filter((answer) => answer !== "yes"),
      [],
    );
    return all.length;
  };
}
