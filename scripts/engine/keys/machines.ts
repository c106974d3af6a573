// Gives machines the keys of a rotation. plan.ts decides when.
import { healthPath } from "../../../components/model/health";
import { bundleOf, idOf, keyFiles, type Keyring } from "../../../components/model/kubeadm/keyring";
import { bootstrapKubeconfig } from "../../../components/model/kubeadm/kubeconfig";
import type { WantedNode } from "../../../components/model/step-inputs";
import { say } from "../../remote/log";
import { withToken } from "../cluster/tokens";
import { type ClusterConnection, sshSeconds } from "../connection";
import type { Ledger } from "../ledger";
import type { Membership } from "../membership/membership";
import { transitions } from "../transitions";
import { type KeyState, keysText, keyStateOf } from "./plan";

export function keyringOf({ access: { keyring } }: ClusterConnection): Keyring {
  if (!keyring) throw new RangeError("This cluster has only its first keys.");
  return keyring;
}

/** Restarts the control plane, unless it has these keys already. */
export async function rekey(
  cluster: ClusterConnection,
  ledger: Ledger,
  membership: Membership,
  name: string,
  part: keyof KeyState,
): Promise<void> {
  const [ring, entry] = [keyringOf(cluster), ledger.get(name)];
  const wanted = keyStateOf(ring);
  const { generation, trusted } = ring;
  const trust = trusted.length > 1 ? "trusting the old and the new keys" : "shutting out the old keys";
  say(`${name}: ${part === "signs" ? `switching to the keys of generation ${generation}` : trust}`);
  const order = {
    choices: Object.fromEntries(trusted.map((set) => [idOf(set), keyFiles(ring, set)])),
    signer: part === "signs" ? wanted.signs : undefined,
    ...{ advertiseIp: entry.address, user: entry.sshUser, readyPath: healthPath("readyz") },
    lifetimeSeconds: cluster.access.lifetimeMinutes * 60,
  };
  await cluster.onMember(name, entry, async (shell) => {
    await ledger.record(name, transitions.rekeyingStarted(part));
    await membership.checkRestart(name);
    await shell.run("rekey", order);
  });
  await ledger.record(name, transitions.rekeyed({ [part]: wanted[part] }));
}

/** For a machine of either role, once every control plane signs with the present keys. Its pods keep running. */
export async function rekeyKubelet(cluster: ClusterConnection, ledger: Ledger, node: WantedNode): Promise<void> {
  const ring = keyringOf(cluster);
  const [{ name, role, sshUser: user }, ca] = [node, bundleOf(ring, "ca")];
  // A control plane's kubelet knows only its own API server.
  const host = role === "worker" ? cluster.access.hosts.internal : ledger.get(name).address;
  say(`${name}: giving its kubelet and sshd the present keys`);
  await cluster.on(node, sshSeconds.running, async (shell) => {
    await ledger.record(name, transitions.rekeyingStarted("kubeletKeys"));
    await withToken(cluster.api, role, (token) =>
      shell.run("kubelet-keys", { ca, user, logins: ring.logins, bootstrap: bootstrapKubeconfig(host, ca, token) }),
    );
  });
  await ledger.record(name, transitions.rekeyed({ kubeletKeys: keysText(keyStateOf(ring)) }));
}
