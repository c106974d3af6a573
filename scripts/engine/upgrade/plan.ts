// Every decision about an upgrade: what runs goes in, and the members to upgrade come out, in their order.
import { coerce, lt, minor, rsort, sort } from "semver";
import { versionJump } from "../../../components/checks/changes";
import { kubeletSkew } from "../../../components/checks/version";
import { readiness } from "../cluster/node-status";
import { versionOf } from "../cluster/nodes";
import type { PodSpec } from "../cluster/pods";
import type { Survey } from "../membership/membership";
import { replaceAdvice, restarting } from "../membership/plan";
import { staticPod, type StepState } from "../observe";
import { type Decision, forAll, type History } from "../reconcile";

export type UpgradeAction = "snapshot" | "fetch-upgrade" | "drain" | "upgrade";

export interface Versions extends StepState, Survey {
  /** The version in kubeadm-config. */
  configured: string;
  /** That of kube-proxy's DaemonSet. */
  proxy?: string;
}

export interface RunningMember {
  name: string;
  /** Undefined if it has no Node. */
  kubelet?: string;
  apiServer?: string;
  /** Its etcd answers and its Node is Ready. */
  healthy: boolean;
  upgrading: boolean;
  /** Its join or its move to another address has not ended. */
  halfway: boolean;
  /** The stack has no more use for it. */
  leaving?: boolean;
}

export interface Running {
  configured: Versions["configured"];
  members: RunningMember[];
  /** Voters that the stack did not make, and that do not answer. */
  silentStrangers?: string[];
  /** The kubelets' versions on all Nodes, by name. */
  kubelets: Map<string, string>;
}

export type UpgradePlan = { order: string[]; begun: boolean } | { refusal: string };

export const tagOf = (spec?: PodSpec): string | undefined =>
  coerce(spec?.containers?.[0]?.image.split(":").at(-1))?.version;

export function runningIn(seen: Versions): Running {
  const { configured, members, entries, nodes } = seen;
  return {
    configured,
    members: members.flatMap(({ name, healthy, wanted }) => {
      const [entry, node] = [entries.get(name), nodes.get(name)];
      if (!entry) return [];
      return {
        name,
        kubelet: versionOf(node),
        apiServer: tagOf(staticPod(seen, "kube-apiserver", name)?.spec),
        healthy: healthy && readiness(node).status === "True",
        upgrading: entry.upgrading ?? false,
        halfway: entry.state === "joining" || entry.movingFrom !== undefined,
        leaving: !wanted,
      };
    }),
    silentStrangers: members
      .filter(({ name, healthy, learner }) => !healthy && !learner && !entries.has(name))
      .map(({ name }) => name),
    kubelets: new Map([...nodes].map(([name, node]) => [name, versionOf(node) ?? configured])),
  };
}

type Past = Pick<History<string>, "has" | "of">;

/** The first action for the next member, if one is behind. */
export function startUpgrade(wanted: string, seen: Versions, history: Past): Decision<UpgradeAction> {
  const running = runningIn(seen);
  const plan = planUpgrade(wanted, running);
  if ("refusal" in plan) return plan;
  const [next] = plan.order;
  if (!next) return undefined;
  if (!plan.begun && !history.has("snapshot")) return forAll("snapshot", running.members);
  return { kind: "fetch-upgrade", names: [next] };
}

/** The next action for the member that this run has begun with. Only the quorum keeps it from being finished. */
export function continueUpgrade({ members, entries }: Versions, history: Past): Decision<UpgradeAction> {
  for (const { name } of members.filter((member) => entries.get(member.name)?.upgrading)) {
    const done = history.of(name);
    if (done.includes("drain")) return restarting("upgrade", name, members);
    if (done.includes("fetch-upgrade")) return { kind: "drain", names: [name] };
  }
  return undefined;
}

/** They come after the last control plane, and again after the restore of an older snapshot. */
export function addonsAreBehind(wanted: string, { proxy = wanted }: Versions): boolean {
  return lt(proxy, wanted);
}

export function isBehind(wanted: string, configured: string, member: RunningMember): boolean {
  return member.upgrading || (member.kubelet ?? configured) !== wanted;
}

export function planUpgrade(wanted: string, running: Running): UpgradePlan {
  const { configured, members } = running;
  const versions = [
    configured,
    ...members.flatMap(({ kubelet, apiServer }) => [kubelet ?? [], apiServer ?? []].flat()),
  ];
  const [[newest = configured], [oldest = configured]] = [rsort([...versions]), sort([...versions])];
  if (lt(wanted, newest)) {
    const fix = `Set it to ${newest} and run \`pulumi up\`, which finishes the upgrade.`;
    return {
      refusal: `kubernetesVersion: The control plane runs ${newest}, at least in part, and cannot go back. ${fix}`,
    };
  }
  const [jump] = versionJump(oldest, wanted);
  if (jump) return { refusal: `kubernetesVersion: ${jump.message}` };

  const behind = members.filter((member) => isBehind(wanted, configured, member));
  const begun = newest === wanted;
  if (behind.length === 0) return { order: [], begun };
  const refusal = refuseStart(wanted, running, begun);
  if (refusal) return { refusal };
  // One that is half done is the weakest, so it goes first.
  return { order: behind.toSorted((a, b) => Number(b.upgrading) - Number(a.upgrading)).map(({ name }) => name), begun };
}

function refuseStart(
  wanted: string,
  { members, kubelets, silentStrangers = [] }: Running,
  begun: boolean,
): string | undefined {
  // `retire` may have stopped its API server.
  const halfway = members.find((member) => member.halfway || (member.leaving && !member.healthy && !begun));
  if (halfway) {
    const fix = "Set kubernetesVersion back, run `pulumi up` to finish that, and upgrade afterwards.";
    return `${halfway.name} has not finished ${halfway.halfway ? "joining or moving" : "leaving"}, so the upgrade does not start. ${fix}`;
  }
  const sick = members.find(({ healthy, upgrading }) => !healthy && !upgrading)?.name ?? silentStrangers[0];
  const size = members.length + silentStrangers.length;
  if (sick) return `${sick} is not healthy, so the upgrade does not go on. ${replaceAdvice(sick, size)}`;
  const [name, version] = [...kubelets].find(([, own]) => minor(own) < minor(wanted) - kubeletSkew) ?? [];
  const fix = "Set kubernetesVersion back, and upgrade its pool or take it out of the cluster first.";
  return name && `${name} runs ${version}, which is too old for a ${wanted} control plane. ${fix}`;
}
