import type { Clock } from "./clock";

const pemBlock = /-----BEGIN [A-Z ]+-----[\s\S]*?(-----END [A-Z ]+-----|$)/g;
const base64Pem = /LS0tLS1CRUdJT[\w+/=]*/g;
const bootstrapToken = /\b[a-z0-9]{6}\.[a-z0-9]{16}\b/g;

/** The programs that we run are not meant to print secrets. This is for when one does. */
export function redact(text: string): string {
  return [pemBlock, base64Pem, bootstrapToken].reduce((safe, secret) => safe.replace(secret, "[redacted]"), text);
}

/** The command plugin stops reading at a line of 64 KiB, and the step would then hang. */
export function loggable(text: string): string {
  return `${redact(text).replace(/.{8000}(?=.)/g, "$&\n")}\n`;
}

/** Pulumi shows standard error beside the step, as it is written. */
export function say(text: string): void {
  process.stderr.write(loggable(text));
}

const progressSeconds = 15;

/** Says what `work` is waiting for, and for how long, every few seconds until it ends. */
export async function showing<Result>(
  clock: Clock,
  work: Promise<Result>,
  describe: () => string | Promise<string>,
): Promise<Result> {
  const start = clock.now();
  let ended = false;
  const tell = async (): Promise<void> => {
    const text = await describe();
    if (!ended) say(`${text} (${Math.round((clock.now() - start) / 1000)} s)`);
  };
  // Progress that cannot be read is no failure of the work.
  const stop = clock.every(progressSeconds, () => void tell().catch(() => undefined));
  try {
    return await work;
  } finally {
    ended = true;
    stop();
  }
}
