// "Creating Highly Available Clusters with kubeadm", with stacked etcd: its steps in order, each by one `ssh`.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parse, stringify } from "yaml";
import type { WantedNode } from "../../../components/model/step-inputs";
import { eventually, run } from "../../scenarios/support/run";
import { scratchFile, up } from "../../scenarios/support/stack";
import { createProject } from "./project";

interface Machines {
  controlPlanes: WantedNode[];
  workers: WantedNode[];
  key: string;
  internal: string;
  public: string;
}

type Config = Record<string, unknown> & {
  kubernetesVersion: string;
  mirrors: { charts: string };
  flannel: { chartVersion: string };
};

function machinesProject(name: string, config: Config): Promise<string[]> {
  return createProject(name, {
    "Pulumi.yaml": readFileSync("Pulumi.yaml", "utf8").replace(/^name: .*/, `name: ${name}`),
    "Pulumi.dev.yaml": stringify({ config }),
    "index.ts": `export = require(${JSON.stringify(join(__dirname, "machines"))});`,
  });
}

async function bootMachines(where: string[]): Promise<Machines> {
  await up(...where);
  return JSON.parse(await run("pulumi", ["stack", "output", "--json", "--show-secrets", ...where])) as Machines;
}

/** Returns the arguments that select the machines' project. */
export async function followGuide(name: string): Promise<string[]> {
  const { config } = parse(readFileSync("Pulumi.lab.yaml", "utf8").replaceAll("kubeadm-aws:", "")) as {
    config: Config;
  };
  const where = await machinesProject(name, config);
  const machines = await bootMachines(where);
  const nodes = [...machines.controlPlanes, ...machines.workers];
  const hosts = scratchFile("known_hosts", nodes.map(({ sshHost, hostKey }) => `${sshHost} ${hostKey}\n`).join(""));
  const options = ["-i", scratchFile("id", machines.key), "-o", `UserKnownHostsFile=${hosts}`, "-o", "BatchMode=yes"];
  const ssh = ({ sshUser, sshHost }: WantedNode, command: string): Promise<string> =>
    run("ssh", [...options, `${sshUser}@${sshHost}`, `sudo ${command}`]);
  const installed = (node: WantedNode): Promise<string> =>
    eventually(600, () => ssh(node, "cloud-init status --wait; sudo test -e /var/lib/kubeadm-aws/installed"));

  const [first, ...others] = nodes;
  for (const node of nodes) await installed(node);
  const printed = await ssh(
    first,
    `kubeadm init --control-plane-endpoint ${machines.internal}:6443 --upload-certs --pod-network-cidr 10.244.0.0/16 ` +
      `--kubernetes-version ${config.kubernetesVersion} --apiserver-cert-extra-sans ${machines.public}`,
  );
  const admin = await ssh(first, "cat /etc/kubernetes/admin.conf");
  writeFileSync(process.env.KUBECONFIG ?? "", admin.replace(machines.internal, machines.public), { mode: 0o600 });
  const chart = ["flannel", "--repo", config.mirrors.charts, "--version", config.flannel.chartVersion];
  await eventually(60, () =>
    run("helm", ["upgrade", "--install", "flannel", ...chart, "--namespace=kube-flannel", "--create-namespace"]),
  );
  const [asMember, asWorker] = printed.replaceAll("\\\n", "").match(/kubeadm join .*/g) ?? [];
  if (!asMember || !asWorker) throw new Error("kubeadm init printed no join commands.");
  for (const node of others) await ssh(node, node.role === "worker" ? asWorker : asMember);
  return where;
}
