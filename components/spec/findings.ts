/** Something wrong with the settings. The message says what, and how to mend it. */
export interface Finding {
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

export function describeFinding(finding: Finding): string {
  return `${finding.path}: ${finding.message}`;
}
