// What a machine's own set-up must give it, whichever containerd and whichever state of the package repository.
import assert from "node:assert/strict";
import { change } from "./invariants";
import { nodeIn } from "./machines";
import { listPods } from "./objects";
import { attempt, eventually, get, kubectl, onNode } from "./run";
import { setting, up } from "./stack";
import { longStep, step } from "./story";

const files = "/etc/sysctl.d/90-kubeadm-aws-limits.conf /etc/systemd/system/containerd.service.d/50-kubeadm-aws.conf";
const instances = "/proc/sys/fs/inotify/max_user_instances";

/** Of a new pod on that Node. A lab's machine may be unable to raise the host's own hard limit. */
async function assertLimits(nodeName: string): Promise<void> {
  const unit = await onNode(nodeName, "systemctl show --property LimitNOFILESoft --value containerd");
  assert.deepEqual([unit, await onNode(nodeName, `cat ${instances}`)], ["1048576", "8192"]);
  const [old] = await listPods("--selector=app=web", `--field-selector=spec.nodeName=${nodeName}`);
  await kubectl("delete", "pod", old.metadata.name);
  const limits = await eventually(60, async () => {
    const [pod] = await listPods("--selector=app=web", `--field-selector=spec.nodeName=${nodeName}`);
    return kubectl("exec", pod.metadata.name, "--", "grep", "open files", "/proc/1/limits");
  });
  const [soft, hard] = [...limits.matchAll(/\d+/g)].map(Number);
  // Go lowers its soft limit by one.
  assert.ok(soft > 1024 && soft >= hard - 1, limits);
}

/** After `acceptance`, which starts the pods of `web`. */
export function nodeSetup(): void {
  step("pods may open as many files as the host allows, and inotify has room", async () => {
    await assertLimits((await nodeIn("general-1")).nodeName);
  });

  longStep("nodes that joined without those limits get them in place, and no container restarts", async (t) => {
    const ledger = ["configmap", "kubeadm-aws-nodes", "--namespace=kube-system"];
    const names = [(await nodeIn("control-plane-0")).nodeName, (await nodeIn("general-0")).nodeName];
    for (const name of names) {
      await onNode(name, `rm ${files}; echo 128 >${instances}`);
      await onNode(name, "systemctl daemon-reload; prlimit --pid $(pgrep -x containerd) --nofile=1024:");
      const entry = { ...JSON.parse((await get(...ledger)).data[name]), limits: undefined };
      await kubectl(
        "patch",
        ...ledger,
        "--type=merge",
        "-p",
        JSON.stringify({ data: { [name]: JSON.stringify(entry) } }),
      );
    }
    const processes = () => Promise.all(names.map((name) => onNode(name, "pgrep -x 'etcd|kube-apiserver|httpd'")));
    const before = await processes();
    await change(t, { seamless: true }, () => up("--replace", "**::cluster-control-plane-epoch"));
    assert.deepEqual(await processes(), before);
    for (const name of names) await assertLimits(name);
  });

  step("an ended minor's expired key is renewed from a later minor, and is named if there is none", async () => {
    const { nodeName } = await nodeIn("general-1");
    const install = (repository: string) => {
      const words = `worker '' ${setting("mirrors.packages")}${repository} '' ${setting("kubernetesVersion")}`;
      // Without the pauses between its attempts.
      const script = `sleep() { :; }; export -f sleep; bash /var/lib/kubeadm-aws/install.sh ${words}`;
      return attempt("lab", ["exec", nodeName, "--", "bash", "-c", script]);
    };
    const refused = await install("/expired");
    assert.notEqual(refused.status, 0);
    assert.match(refused.output, /its key has expired, and no later minor version there has a renewed one/);
    const { status, output } = await install("/ended");
    assert.equal(status, 0, output);
  });
}
