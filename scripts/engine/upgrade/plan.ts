// Every decision about an upgrade: what runs goes in, and the members to upgrade come out, in their order.
import { lt, minor, rsort, sort } from "semver";
import { versionJump } from "../../../components/checks/changes";
import { kubeletSkew } from "../../../components/checks/version";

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
  /** The version in kubeadm-config. */
  configured: string;
  members: RunningMember[];
  /** Voters that the stack did not make, and that do not answer. */
  silentStrangers?: string[];
  /** The kubelets' versions on all Nodes, by name. */
  kubelets: Map<string, string>;
}

export type UpgradePlan = { order: string[]; begun: boolean } | { refusal: string };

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

  const behind = members.filter(({ kubelet = configured, upgrading }) => upgrading || kubelet !== wanted);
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
  return name && `${name} runs ${version}, which is too old for a ${wanted} control plane. Upgrade its pool first.`;
}

export function replaceAdvice(name: string, size: number): string {
  // Without it, the others would have no quorum.
  if (size < 3) return "Mend it and run `pulumi up` again.";
  const slot = /^control-plane-\d+/.exec(name);
  const otherwise = slot ? `stop its instance and raise slots.${slot[0]}.generation` : "take it out of the cluster";
  return `Mend it and run \`pulumi up\` again, or ${otherwise}.`;
}
