import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { after } from "node:test";
import { stringify } from "yaml";
import type { Finding } from "../../../components/model/findings";
import { review } from "../../../scripts/cli/plan/review";
import { readStackFile } from "../../../scripts/cli/plan/stack-file";
import "./helm";
import { required, today } from "./settings";

const scratch = mkdtempSync(join(tmpdir(), "plan-"));
after(() => rmSync(scratch, { recursive: true }));

/** A new folder with these files. */
export function folderOf(files: Record<string, string | Buffer>): string {
  const folder = mkdtempSync(join(scratch, "files-"));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}

/** A stack file that has the required settings, and these. */
export function stackText(settings: object = {}): string {
  return stringify({ config: { "aws:region": "us-east-1", ...required, ...settings } });
}

export function stackOf(content: string | Buffer) {
  const file = join(folderOf({ "stack.yaml": content }), "stack.yaml");
  return readStackFile(file, { name: "kubeadm-aws", root: ".", folder: ".", defaults: {} });
}

export function planOf(settings: object, previous?: object) {
  return review({ stack: stackOf(stackText(settings)), previous: previous && stackOf(stackText(previous)), today });
}

/** Without the warning that nearly every new cluster gets. */
export const besidesQuota = (findings: Finding[]) => findings.filter(({ code }) => code !== "cpu-quota");
