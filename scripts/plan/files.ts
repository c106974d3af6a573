import { closeSync, openSync, readSync } from "node:fs";
import { error, type Finding } from "../../components/spec/findings";

/** A file that cannot be used. The message never quotes the file, which may hold secrets. */
export class Unreadable extends Error {
  readonly finding: Finding;

  constructor(file: string, message: string) {
    super(message);
    this.finding = error("unreadable-file", file, message);
  }
}

const causes: Record<string, string> = {
  ENOENT: "It does not exist. Check the name.",
  EISDIR: "It is a folder. Name a file.",
  ENOTDIR: "It is not a folder, or is inside something that is not. Check the name.",
  EACCES: "You may not read it. Change its permissions.",
};

/** Runs `read`, and puts what the system says of `path` in plain words. */
export function reading<Result>(path: string, read: () => Result): Result {
  try {
    return read();
  } catch (cause) {
    const { code } = cause as NodeJS.ErrnoException;
    if (!code) throw cause;
    throw new Unreadable(path, causes[code] ?? `It cannot be read (${code}).`);
  }
}

/** UTF-8, or UTF-16 with a byte-order mark, as Pulumi takes. */
export function readText(file: string, maxKib: number): string {
  const bytes = reading(file, () => readUpTo(file, maxKib * 1024 + 1));
  if (bytes.length > maxKib * 1024)
    throw new Unreadable(file, `It is over the limit of ${maxKib} KiB. Make it smaller.`);
  const encoding = { fffe: "utf-16le", feff: "utf-16be" }[bytes.toString("hex", 0, 2)] ?? "utf-8";
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    throw new Unreadable(file, "It is not UTF-8 text. Save it as UTF-8.");
  }
}

/** A pipe has no size to ask for. */
function readUpTo(file: string, limit: number): Buffer {
  const [descriptor, buffer] = [openSync(file, "r"), Buffer.allocUnsafe(limit)];
  try {
    let length = 0;
    for (let more = 1; more > 0 && length < limit; length += more) {
      more = readSync(descriptor, buffer, length, limit - length, null);
    }
    return buffer.subarray(0, length);
  } finally {
    closeSync(descriptor);
  }
}
