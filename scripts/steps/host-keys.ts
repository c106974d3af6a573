// Gives new machines their lasting SSH host keys. The one that a machine boots with is in its user data, which anyone
// who may describe the account's instances can read. It is trusted here, once, and by no other step.
import pLimit from "p-limit";
import type { HostKeysInput } from "../../components/kubeadm/step-inputs";
import { say } from "../remote/log";
import { all, reason, retry, waitFor } from "../remote/retry";
import { Shell } from "../remote/shell";
import { openBastion, patience, relayThrough, routeAdvice } from "./link";

const atOnce = 25;

/** Prints the ids of the instances that have theirs, which Pulumi hands to the next run. */
export async function installHostKeys(input: HostKeysInput): Promise<string> {
  const { sshPrivateKey, machines } = input;
  const done = new Set(process.env.PULUMI_COMMAND_STDOUT?.split(/\s/));
  const fresh = machines.filter(({ instanceId }) => !done.has(instanceId));
  const bastion = relayThrough(input.bastion, sshPrivateKey);
  if (fresh.length > 0) await openBastion(bastion, input.hosts);

  const install = async ({ firstKey, privateKey, slot, ...host }: HostKeysInput["machines"][number]): Promise<void> => {
    const connect = (hostKey: string): Promise<Shell> =>
      Shell.connect({ ...host, hostKey }, sshPrivateKey, 0, bastion?.dial);
    // An earlier run may have got this far, and failed on another machine.
    const either = (): Promise<Shell> => Promise.any([connect(host.hostKey), connect(firstKey)]);
    const shell = await waitFor((why) => `waiting for ${why}`, patience.booting, either).catch((error: unknown) => {
      const fix = `${routeAdvice(input.hosts)} If it is down, start it, or replace it by raising slots.${slot}.generation.`;
      throw new Error(`${reason(error)} ${fix}`);
    });
    say(`${host.name}: giving it its lasting host key`);
    await shell.run("host-key", { key: btoa(privateKey) }).finally(() => shell.close());
    (await retry(patience.running, () => connect(host.hostKey))).close();
  };
  const limit = pLimit(atOnce);
  await all(fresh.map((machine) => limit(() => install(machine))));
  return machines.map(({ instanceId }) => instanceId).join(" ");
}
