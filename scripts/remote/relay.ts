import type { Dial } from "./https";
import type { Shell } from "./shell";

/** An SSH connection that carries other connections. When it is lost, the next of them opens another. */
export class Relay {
  readonly dial: Dial = async (address, port) => (await this.open()).forward(address, port);
  private current?: Promise<Shell>;

  constructor(private readonly connect: (seconds: number) => Promise<Shell>) {}

  /** Keeps trying for `seconds`. */
  open(seconds = 0): Promise<Shell> {
    if (this.current) return this.current;
    const forget = (): void => (this.current = undefined);
    this.current = this.connect(seconds);
    this.current.then((shell) => shell.onClose(forget), forget);
    return this.current;
  }
}
