// Faults that the engine has had, or that one of its checks prevents. Each is put back as the source is loaded.
import { join } from "node:path";

/** The file in scripts/engine, a text that it has once, and what takes its place. */
type Change = [file: string, from: string, to: string];

const noRepair: Change[] = [
  ["ledger-repair.ts", "!entries.has(node.metadata.name) &&", "false &&"],
  ["ledger-repair.ts", 'if (entry?.role === "control-plane")', "if (false)"],
];

export const mutants: Record<string, Change[]> = {
  "a lost ledger is made again empty, and a guard asks nothing else": [
    ...noRepair,
    ["retire/guard.ts", 'if (node) return "it has a Node";', "return undefined;"],
  ],
  "a guard lets every machine go": [["retire/guard.ts", "if (!sign) return;", "return;"]],
  "a restart is not judged against the quorum": [["membership/plan.ts", "if (dead.length === 0 ||", "if (true ||"]],
  "a restore trusts the record alone": [["restore/restore.ts", '.includes("done")', '.includes("never")']],
  "new control planes get no markers from those that they replace": [
    ["control-plane/control-plane.ts", "await inspectLeaving(cluster, ledger)", "[]"],
  ],
  "an unfinished restore can be reverted": [["restore/restore.ts", "({ restoring }) => restoring", "() => false"]],
  "a webhook that is down is not bypassed": [["cluster/webhooks.ts", "wanted ? [...own, bypass] : own", "own"]],
  "a worker that missed a change never gets it": [["drift.ts", "runs && entry.behind &&", "false &&"]],
  "a control plane keeps its bridge under a new Node": [
    ["machines/deleted-node.ts", 'await shell.run("register", {});', ""],
  ],
  "a Node that its kubelet registered again is taken as it is": [
    ["cluster/nodes.ts", "return entry.marks !== undefined &&", "return false &&"],
  ],
  "a reverted edit leaves its cordons": [
    ["cluster/nodes.ts", "const lifted = hasOwnCordon(node, owned)", "const lifted = false"],
  ],
  "an upgrade passes over a member whose Node is deleted meanwhile": [
    [
      "control-plane/plan.ts",
      '"restore-node", withoutNodes',
      '"restore-node", history.has("snapshot") ? [] : withoutNodes',
    ],
  ],
  "a dead Node holds a broken flannel back, and the up is green": [
    ["network/daemons.ts", "if (!next) return 0;", "if (!next || running.set?.status.numberUnavailable) return 0;"],
  ],
  "a control plane uses new keys before the others trust them": [
    [
      "keys/plan.ts",
      'next("trusts", "trust-keys") ?? next("signs", "switch-keys")',
      'next("signs", "switch-keys") ?? next("trusts", "trust-keys")',
    ],
  ],
  "a reverted rotation leaves Secrets under the other key": [
    ["control-plane/plan.ts", "seen.publishedKeys !== keysText(keys)", "false"],
  ],
  "the issuer changes in one round": [
    ["cluster/issuer.ts", "if (!first || !present) return wanted;", "return wanted;"],
  ],
  "an up ends without a test of Services": [
    ["network/probe.ts", "const silent = peers", "return; const silent = peers"],
  ],
};

export const pathOf = (file: string): string => join(__dirname, "../../scripts/engine", file);

/** A file's text with the mutant's changes, if there is a mutant. */
export function mutated(name: string, path: string, text: string): string {
  const changes = (mutants[name] ?? []).filter(([file]) => pathOf(file) === path);
  return changes.reduce((changed, [, from, to]) => changed.replace(from, to), text);
}
