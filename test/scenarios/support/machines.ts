// The stack's machines: finding them, getting in, and cutting their power.
import assert from "node:assert/strict";
import { X509Certificate } from "node:crypto";
import { present } from "./present";
import { attempt, lab, onNode } from "./run";
import { inventory, outputs, resources, scratchFile } from "./stack";

export async function nodeIn(slot: string) {
  const { controlPlanes, workers } = await outputs();
  const node = [...controlPlanes, ...workers].find((candidate) => candidate.slot === slot);
  assert.ok(node, `there is no slot ${slot}`);
  return node;
}

export const allInstanceIds = async () => (await inventory()).instances.map(({ id }) => id).sort();

export const urnOfInstance = async (instanceId: string) =>
  present((await resources()).find(({ id }) => id === instanceId)).urn;
export const urnOf = async (name: string) =>
  present((await resources()).find(({ urn }) => urn.endsWith(`::${name}`))).urn;

/** Returns what powers them on again. */
export async function powerOffAll(): Promise<() => Promise<unknown>> {
  const { instances } = await inventory();
  await Promise.all(instances.map(({ id }) => lab("power-off", id)));
  return () => Promise.all(instances.map(({ id }) => lab("power-on", id)));
}

/** Runs the hourly job with every leftover counted as old, since a file's time of change cannot be set back. */
export const upkeepWeeksLater = (node: string) =>
  onNode(
    node,
    "cd /var/lib/kubeadm-aws/upkeep; sed 's/\"+$keep_days\"/-1/' upkeep.sh >now.sh; bash ./now.sh </dev/null",
  );

/** The port neither answers nor refuses when `node` calls it. */
export async function assertSilent(node: string, address: string, port: number): Promise<void> {
  const probe = `timeout 2 bash -c 'exec 3<>/dev/tcp/${address}/${port}'; echo $?`;
  assert.equal(await onNode(node, probe), "124", `${address}:${port} is not closed to ${node}`);
}

export async function servedSans(node: string): Promise<string[]> {
  const pem = await onNode(node, "openssl s_client -connect 127.0.0.1:6443 </dev/null 2>/dev/null | openssl x509");
  return (new X509Certificate(pem).subjectAltName ?? "").split(", ").map((san) => san.replace(/^[^:]*:/, ""));
}

export async function ssh(address: string, knownHosts: string, command: string) {
  const { sshPrivateKey, sshUser } = await outputs();
  const options = [`UserKnownHostsFile=${scratchFile("known_hosts", knownHosts)}`, "StrictHostKeyChecking=yes"];
  const key = scratchFile("id", sshPrivateKey);
  return attempt("ssh", ["-i", key, ...options.flatMap((option) => ["-o", option]), `${sshUser}@${address}`, command]);
}

/** The scheduler's next manifest gets an argument that it refuses. Returns what undoes that. */
export async function breakNextScheduler(node: string): Promise<() => Promise<unknown>> {
  const patch = "/etc/kubernetes/patches/kube-scheduler+json.json";
  await onNode(node, `echo '[{"op": "add", "path": "/spec/containers/0/command/-", "value": "--nothing"}]' >${patch}`);
  return () => onNode(node, `rm ${patch}`);
}
