// Gives new machines their lasting SSH host keys. The one that a machine boots with is in its user data, which anyone
// who may describe the account's instances can read. It is trusted here, once, and by no other step.
import pLimit from "p-limit";
import type { HostKeysInput } from "../../../components/model/step-inputs";
import { all, reason } from "../../remote/errors";
import type { Io, Shell } from "../../remote/io";
import { say } from "../../remote/log";
import { retry, waitFor } from "../../remote/retry";
import { openShell } from "../../remote/shell";
import { openBastion, relayThrough, routeAdvice, sshSeconds } from "../connection";

const atOnce = 25;

/** Prints the ids of the instances that have theirs, which Pulumi hands to the next run. */
export async function installHostKeys(io: Io, input: HostKeysInput): Promise<string> {
  const { sshPrivateKey, machines } = input;
  const done = new Set(process.env.PULUMI_COMMAND_STDOUT?.split(/\s/));
  const fresh = machines.filter(({ instanceId }) => !done.has(instanceId));
  const bastion = relayThrough(io, input.bastion, sshPrivateKey);
  if (fresh.length > 0) await openBastion(bastion, input.hosts);

  const install = async ({ firstKey, privateKey, slot, ...host }: HostKeysInput["machines"][number]): Promise<void> => {
    const connect = (hostKey: string): Promise<Shell> =>
      openShell(bastion ?? io, { ...host, hostKey }, sshPrivateKey, 0);
    // An earlier run may have got this far, and failed on another machine.
    const either = (): Promise<Shell> => Promise.any([connect(host.hostKey), connect(firstKey)]);
    const shell = await waitFor(io.clock, (why) => `waiting for ${why}`, sshSeconds.booting, either).catch(
      (error: unknown) => {
        const fix = `${routeAdvice(input.hosts)} If it is down, start it, or replace it by raising slots.${slot}.generation.`;
        throw new Error(`${reason(error)} ${fix}`);
      },
    );
    say(`${host.name}: giving it its lasting host key`);
    await shell.run("host-key", { key: btoa(privateKey) }).finally(() => shell.close());
    (await retry(io.clock, sshSeconds.running, () => connect(host.hostKey))).close();
  };
  const limit = pLimit(atOnce);
  await all(fresh.map((machine) => limit(() => install(machine))));
  return machines.map(({ instanceId }) => instanceId).join(" ");
}
