import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "yaml";
import { checkSettings } from "../../../components/checks";
import type { Finding } from "../../../components/model/findings";
import { settingsSchema, type Spec } from "../../../components/model/settings";

/** The settings that have no default. */
export const required = { kubernetesVersion: "1.36.4", adminCidrs: ["203.0.113.7/32"] };

export const zones = ["us-east-1a", "us-east-1b", "us-east-1c"];

/** When every version in these tests was supported. */
export const today = new Date("2026-06-01");

export function specOf(settings: object = {}): Spec {
  return {
    ...settingsSchema.parse({ ...required, ...settings }),
    unwritten: (["controlPlane", "workers"] as const).filter((key) => !(key in settings)),
  };
}

export function findingsOf(settings: object): Finding[] {
  return checkSettings({ ...required, ...settings }, today).findings;
}

/** One `SEVERITY CODE PATH` line for each finding. */
export function summary(findings: Finding[]): string[] {
  return findings.map(({ severity, code, path }) => `${severity} ${code} ${path}`);
}

/** The private CA of examples/company. */
export const exampleCa: string = parse(
  readFileSync(join(__dirname, "../../../examples/company/Pulumi.company.yaml"), "utf8"),
).config["kubeadm-aws:trustedCertificates"][0];
