import { reason, Unreachable, WrongHostKey } from "./errors";
import type { Host, Io, Shell } from "./io";
import { waitFor } from "./retry";

/** Keeps trying for `seconds`, even past a wrong host key, which a machine has until cloud-init has run. */
export async function openShell(io: Io, host: Host, privateKey: string, seconds: number): Promise<Shell> {
  try {
    return await waitFor(
      io.clock,
      (why) => `${host.name}: waiting for SSH: ${why}`,
      seconds,
      () => io.ssh(host, privateKey),
    );
  } catch (error) {
    const message = `${host.name}: no SSH at ${host.address || "any public address"}: ${reason(error)}.`;
    throw error instanceof WrongHostKey ? new WrongHostKey(message) : new Unreachable(message);
  }
}
