// The real network and the real clock.
import { systemClock } from "./clock";
import { call, dialDirectly } from "./https";
import type { Dial, Io } from "./io";
import { SshShell } from "./ssh";

function ioOver(dial: Dial): Io {
  return {
    clock: systemClock,
    dial,
    call: (...request) => call(dial, ...request),
    ssh: (host, privateKey) => SshShell.open(host, privateKey, dial, ioOver),
  };
}

/** From this computer. */
export const systemIo = ioOver(dialDirectly);
