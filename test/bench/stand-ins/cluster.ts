// What the shipped steps meet: an sshd for each machine, as on AWS, and an API.
import { join } from "node:path";
import pLimit from "p-limit";
import { parse } from "yaml";
import { bastionUserData } from "../../../components/model/kubeadm/cloud-init";
import type { NodesInput, WantedNode } from "../../../components/model/step-inputs";
import { PROJECT } from "../../lab/paths";
import { run } from "../run";
import { Api } from "./api";
import { onMachine, readDisk } from "./disk";
import { type Keys, makeKeys } from "./keys";
import { Sshd } from "./sshd";

const balancer = "10.0.0.2";

export interface StandIns {
  api: Api;
  /** By the Node's name, or `bastion`. */
  servers: Map<string, Sshd>;
  /** Rejects if the step fails. */
  step: (kind: "workers" | "retire") => Promise<unknown>;
}

function withKeys(input: NodesInput, { hostPublic: hostKey, loginPrivate, tls }: Keys): NodesInput {
  const pinned = <Machine>(machine: Machine): Machine => ({ ...machine, hostKey });
  return {
    ...input,
    sshPrivateKey: loginPrivate,
    admin: tls,
    etcdClient: tls,
    hosts: { public: balancer, internal: balancer },
    bastion: input.bastion && pinned(input.bastion),
    controlPlanes: input.controlPlanes.map(pinned),
    workers: input.workers.map(pinned),
  };
}

async function startServers({ bastion, controlPlanes, workers }: NodesInput, keys: Keys): Promise<Map<string, Sshd>> {
  const nodes = [...controlPlanes, ...workers];
  for (const user of new Set(nodes.map(({ sshUser }) => sshUser))) {
    if (readDisk("/etc/passwd").includes(`\n${user}:`)) continue;
    await run(onMachine("useradd", "--create-home", "--no-user-group", "--shell=/bin/sh", "--password=*", user));
  }
  const limit = pLimit(25);
  const start = async (name: string, address: string, login: string): Promise<[string, Sshd]> => [
    name,
    await limit(() => Sshd.start(address, keys.hostKeyFile, login)),
  ];
  const { ssh_authorized_keys: restricted } = parse(bastionUserData(keys)) as { ssh_authorized_keys: string[] };
  const servers = nodes.map(({ name, sshHost }) => start(name, sshHost, keys.login));
  if (bastion) servers.push(start("bastion", bastion.address, restricted.join("\n")));
  return new Map(await Promise.all(servers));
}

/** `given` is the steps' input as the program made it. Its workers are in the cluster already, unless they are new. */
export async function withStandIns<Result>(
  given: NodesInput,
  isNew: (worker: WantedNode) => boolean,
  work: (standIns: StandIns) => Promise<Result>,
): Promise<Result> {
  const keys = await makeKeys([balancer, ...given.controlPlanes.map(({ privateIp }) => privateIp)]);
  const input = withKeys(given, keys);
  const api = new Api(input, [...input.controlPlanes, ...input.workers.filter((worker) => !isNew(worker))]);
  const [stopApi, servers] = await Promise.all([api.listen(keys.tls), startServers(input, keys)]);
  const step: StandIns["step"] = (kind) =>
    run(["node", join(PROJECT, "scripts/step.cjs"), kind], JSON.stringify(input));
  try {
    return await work({ api, servers, step });
  } finally {
    await Promise.all([stopApi(), ...[...servers.values()].map((server) => server.stop())]);
  }
}
