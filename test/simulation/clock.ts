/** Time that passes only when everything is waiting for it. It is in seconds. */
export class VirtualClock {
  now = 0;
  /** The next one is last. */
  private readonly timers: { at: number; action: () => void }[] = [];

  after(seconds: number, action: () => void): void {
    const at = this.now + seconds;
    const place = this.timers.findLastIndex((timer) => timer.at > at) + 1;
    this.timers.splice(place, 0, { at, action });
  }

  sleep(seconds: number): Promise<void> {
    return new Promise((resolve) => this.after(seconds, resolve));
  }

  /** For as long as `action` gives true. */
  repeat(seconds: number, action: () => boolean): void {
    this.after(seconds, () => action() && this.repeat(seconds, action));
  }

  /** Lets time pass until `work` ends, or a timer throws. */
  run<Result>(work: Promise<Result>): Promise<Result> {
    return new Promise((resolve, reject) => {
      let ended = false;
      void work.then(resolve, reject).finally(() => (ended = true));
      // A tick that is asked for in a microtask comes when no other microtask is left.
      const whenIdle = () => queueMicrotask(() => process.nextTick(advance));
      const advance = () => {
        if (ended) return;
        const timer = this.timers.pop();
        if (!timer) return reject(new Error("Everything waits, and not for the clock."));
        this.now = timer.at;
        try {
          timer.action();
          whenIdle();
        } catch (error) {
          reject(error);
        }
      };
      whenIdle();
    });
  }
}
