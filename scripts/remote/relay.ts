import type { Clock } from "./clock";
import type { Io, Shell } from "./io";

/** An SSH connection that carries other connections. When it is lost, the next of them opens another. */
export class Relay implements Io {
  readonly dial: Io["dial"] = async (...to) => (await this.open()).io.dial(...to);
  readonly call: Io["call"] = async (...request) => (await this.open()).io.call(...request);
  readonly ssh: Io["ssh"] = async (...login) => (await this.open()).io.ssh(...login);
  private current?: Promise<Shell>;

  constructor(
    readonly clock: Clock,
    private readonly connect: (seconds: number) => Promise<Shell>,
  ) {}

  /** Keeps trying for `seconds`. */
  open(seconds = 0): Promise<Shell> {
    if (this.current) return this.current;
    const forget = (): void => (this.current = undefined);
    this.current = this.connect(seconds);
    this.current.then((shell) => shell.onClose(forget), forget);
    return this.current;
  }
}
