// "Creating Highly Available Clusters with kubeadm", with stacked etcd, and "Upgrading kubeadm clusters": their steps
// in order, each by one `ssh`.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parse, stringify } from "yaml";
import type { WantedNode } from "../../../components/model/step-inputs";
import { eventually, kubectl, run } from "../../scenarios/support/run";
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
  mirrors: { charts: string; packages: string; images: string };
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

export interface GuideCluster {
  /** The arguments that select the machines' project. */
  where: string[];
  /** Boots the workers that the stack file has gained, and joins them. */
  addWorkers(): Promise<void>;
  /** Each node in place, in turn. */
  upgrade(version: string): Promise<void>;
}

const stackConfig = () =>
  (parse(readFileSync("Pulumi.lab.yaml", "utf8").replaceAll("kubeadm-aws:", "")) as { config: Config }).config;

export async function followGuide(name: string): Promise<GuideCluster> {
  const config = stackConfig();
  const where = await machinesProject(name, config);
  const machines = await bootMachines(where);
  const nodes = [...machines.controlPlanes, ...machines.workers];
  const identity = scratchFile("id", machines.key);
  const ssh = ({ sshUser, sshHost, hostKey }: WantedNode, command: string): Promise<string> => {
    const hosts = `UserKnownHostsFile=${scratchFile("known_hosts", `${sshHost} ${hostKey}\n`)}`;
    return run("ssh", ["-i", identity, "-o", hosts, "-o", "BatchMode=yes", `${sshUser}@${sshHost}`, `sudo ${command}`]);
  };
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

  const addWorkers = async (): Promise<void> => {
    const file = join(where[1], "Pulumi.dev.yaml");
    writeFileSync(file, stringify({ ...parse(readFileSync(file, "utf8")), config: stackConfig() }));
    const { workers } = await bootMachines(where);
    for (const node of workers.filter(({ name }) => !nodes.some((old) => old.name === name))) {
      await installed(node);
      await ssh(node, asWorker);
      nodes.push(node);
    }
  };
  const upgrade = async (version: string): Promise<void> => {
    const { packages, images } = config.mirrors;
    for (const node of nodes) {
      // The same script as ours, so that apt has the same work.
      const install = (kubelet: string) =>
        `bash /var/lib/kubeadm-aws/install.sh ${node.role} '${kubelet}' ${packages} ${images} ${version}`;
      await ssh(node, install(""));
      // Ours leaves out that check too, and its Job does not complete in the lab.
      const apply = `kubeadm upgrade apply --yes --ignore-preflight-errors CreateJob v${version}`;
      await ssh(node, node === first ? apply : "kubeadm upgrade node");
      const name = (await ssh(node, "hostname")).trim();
      await eventually(300, () => kubectl("drain", name, "--ignore-daemonsets"));
      await ssh(node, `${install(version)} && sudo systemctl daemon-reload && sudo systemctl restart kubelet`);
      await eventually(120, () => kubectl("uncordon", name));
    }
  };
  return { where, addWorkers, upgrade };
}
