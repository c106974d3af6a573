/** Something wrong with the settings. The message says what, and how to mend it. */
export interface Finding {
  /** "unknown" is something that could not be judged. Only an error stops anything. */
  severity: "error" | "warning" | "unknown";
  code: string;
  /** The setting, such as `workers.general.count`. */
  path: string;
  message: string;
}

export function error(code: string, path: string, message: string): Finding {
  return { severity: "error", code, path, message };
}

export function warning(code: string, path: string, message: string): Finding {
  return { severity: "warning", code, path, message };
}

export function unknown(code: string, path: string, message: string): Finding {
  return { severity: "unknown", code, path, message };
}

/** Without those that say the same of the same setting. */
export function distinct(findings: Finding[]): Finding[] {
  return [...new Map(findings.map((finding) => [finding.path + finding.message, finding])).values()];
}

/** One line in which nothing is a command to a terminal or a CI log. */
export function printable(text: string): string {
  return text.replace(/[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu, (found) => `\\u{${found.codePointAt(0)?.toString(16)}}`);
}

/** With the code, which `checks.ignore` asks for. */
export function describeFinding({ path, message, code }: Finding): string {
  return printable(`${path}: ${message} [${code}]`);
}
