// What a machine's own set-up must give it, whichever containerd and whichever state of the package repository.
import assert from "node:assert/strict";
import { get, attempt, kubectl, onNode } from "./run";
import { change } from "./invariants";
import { nodeIn } from "./machines";
import { listPods } from "./objects";
import { setting, up } from "./stack";
import { step } from "./story";

const files = "/etc/sysctl.d/90-kubeadm-aws-limits.conf /etc/systemd/system/containerd.service.d/50-kubeadm-aws.conf";
const instances = "/proc/sys/fs/inotify/max_user_instances";

async function assertLimits(nodeName: string): Promise<void> {
  const unit = await onNode(nodeName, "systemctl show --property LimitNOFILESoft --value containerd");
  assert.deepEqual([unit, await onNode(nodeName, `cat ${instances}`)], ["1048576", "8192"]);
}

/** After `acceptance`, which starts the pods of `web`. */
export function nodeSetup(): void {
  step("pods may open as many files as the host allows, and inotify has room", async () => {
    for (const { metadata, spec } of await listPods("--selector=app=web")) {
      await assertLimits(spec.nodeName ?? "");
      const [soft, hard] = (await kubectl("exec", metadata.name, "--", "sh", "-c", "ulimit -Sn; ulimit -Hn")).split(
        "\n",
      );
      // A lab's machine may be unable to raise the host's own hard limit. Go lowers its soft limit by one.
      assert.ok(Number(soft) > 1024 && Number(soft) >= Number(hard) - 1, `${soft} of ${hard}`);
    }
  });

  step("nodes that joined without those limits get them in place, and no container restarts", async (t) => {
    const ledger = ["configmap", "kubeadm-aws-nodes", "--namespace=kube-system"];
    const names = [(await nodeIn("control-plane-0")).nodeName, (await nodeIn("general-0")).nodeName];
    for (const name of names) {
      await onNode(name, `rm ${files} /var/lib/kubeadm-aws/containerd-limits; echo 128 >${instances}`);
      await onNode(name, "systemctl daemon-reload");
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
    const runtimes = () => Promise.all(names.map((name) => onNode(name, "pgrep -x containerd")));
    const [before, oldRuntimes] = [await processes(), await runtimes()];
    await change(t, { seamless: true }, () => up("--replace", "**::cluster-control-plane-epoch"));
    for (const name of names) await assertLimits(name);
    assert.deepEqual(await processes(), before);
    assert.ok(
      (await runtimes()).every((pid) => !oldRuntimes.includes(pid)),
      "containerd did not restart",
    );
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
