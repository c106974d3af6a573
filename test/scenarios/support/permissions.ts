// Holds the policies in docs/iam against the calls that the lab's AWS API has recorded.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";

type Role = "deploy" | "preview";

export const policies: Record<Role, string[]> = {
  deploy: ["deploy", "deploy-backups", "deploy-scaling", "deploy-identity"],
  preview: ["preview"],
};

/** IAM actions by access key. */
type Calls = Record<string, string[]>;

export function readPolicy(name: string): { Statement: { Sid: string; Action: string | string[] }[] } {
  return JSON.parse(readFileSync(join(__dirname, `../../../docs/iam/${name}.json`), "utf8"));
}

function allows(role: Role, action: string): boolean {
  // The Unseen statements are for other resources, such as the state's bucket, and would excuse a call by accident.
  const seen = policies[role]
    .flatMap((name) => readPolicy(name).Statement)
    .filter(({ Sid }) => !Sid.startsWith("Unseen"));
  const patterns = seen.flatMap(({ Action }) => Action);
  return patterns.some((pattern) => new RegExp(`^${pattern.replaceAll("*", ".*")}$`, "i").test(action));
}

/** The key `preview` stands for the preview role, and any other for the deploying one. Only actions are compared. */
export function assertAllowed(calls: Calls): void {
  const made = Object.entries(calls).flatMap(([key, actions]) =>
    actions.map((action) => ({ role: key === "preview" ? ("preview" as const) : ("deploy" as const), action })),
  );
  const refused = made.filter(({ role, action }) => !allows(role, action));
  const lines = new Set(refused.map(({ role, action }) => `docs/iam/${role}.json lacks ${action}`));
  assert.ok(lines.size === 0, [...lines].sort().join("\n"));
  for (const [role, how] of [
    ["deploy", "`pulumi up`"],
    ["preview", "`pulumi preview` with AWS_ACCESS_KEY_ID=preview"],
  ]) {
    assert.ok(
      made.some((call) => call.role === role),
      `No call of the ${role} role was recorded, so its policy is unchecked. Run ${how} first.`,
    );
  }
}

export async function assertCallsAllowed(): Promise<void> {
  const response = await fetch(`${process.env.AWS_ENDPOINT_URL}/_lab/calls`);
  assertAllowed((await response.json()) as Calls);
}
