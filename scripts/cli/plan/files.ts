import { closeSync, openSync, readSync } from "node:fs";
import { error, type Finding } from "../../../components/model/findings";
import { decodeText } from "../../../components/model/text";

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

export function readText(file: string, maxKib: number): string {
  const bytes = reading(file, () => readUpTo(file, maxKib * 1024 + 1));
  if (bytes.length > maxKib * 1024)
    throw new Unreadable(file, `It is over the limit of ${maxKib} KiB. Make it smaller.`);
  try {
    return decodeText(bytes);
  } catch {
    throw new Unreadable(file, "It is not UTF-8 text. Save it as UTF-8.");
  }
}

// A buffer as large as the limit, for each of many files, would keep the garbage collector busy.
const chunk = Buffer.allocUnsafe(64 * 1024);

/** A pipe has no size to ask for. */
function readUpTo(file: string, limit: number): Buffer {
  const descriptor = openSync(file, "r");
  try {
    const parts: Buffer[] = [];
    for (let left = limit, more = 1; more > 0 && left > 0; left -= more) {
      more = readSync(descriptor, chunk, 0, Math.min(left, chunk.length), null);
      parts.push(Buffer.from(chunk.subarray(0, more)));
    }
    return Buffer.concat(parts);
  } finally {
    closeSync(descriptor);
  }
}
