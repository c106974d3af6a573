// What is wrong with a cluster, each with the edit or command that mends it.
import { lateMinutes } from "../../../components/model/backup-settings";
import { deadAdvice, generationSetting } from "../../../components/model/machine-names";
import { rebuildAdvice } from "../../engine/recovery";
import { reachAdvice } from "../reach";
import type { StackCluster } from "../state";
import type { Member, Observation } from "./observe";
import { scalingProblems } from "./scaling";

export interface Problem {
  what: string;
  fix: string;
}

type Stack = Pick<StackCluster, "machines" | "outputs" | "backups" | "etcdQuotaBytes">;

const up = "Run `pulumi up`.";
const converge = "If an `up` has failed, run it again. Otherwise raise `converge` and run `pulumi up`.";

/** Of etcd's quota, at which it stops taking writes. */
const largeShare = 0.8;

const mib = (bytes: number): number => Math.round(bytes / 2 ** 20);

/** A pod that has just been made is Pending for a good reason. */
const pendingMinutes = 2;

const when = (wrong: unknown, what: string, fix: string): Problem[] => (wrong ? [{ what, fix }] : []);

/** How many more members may fail. Negative without a quorum. */
export function failuresTolerated(members: Member[]): number {
  const voters = members.filter(({ learner }) => !learner);
  return voters.filter(({ healthy }) => healthy).length - Math.floor(voters.length / 2) - 1;
}

export function problemsOf(stack: Stack, seen: Observation, now: Date): Problem[] {
  const { ssh } = seen.unseen;
  return [
    ...when(ssh, `No control plane answers. ${ssh}`, `${reachAdvice} If all are lost, restore: see docs/backups.md.`),
    ...outputs(stack),
    ...etcd(stack, seen),
    ...apiServers(stack, seen),
    ...nodes(stack, seen),
    ...(seen.scaling ? scalingProblems(seen.scaling) : []),
    ...(seen.drift?.mendable ?? []).map((what) => ({ what, fix: up })),
    ...(seen.network?.fix ? [{ what: seen.network.what, fix: seen.network.fix }] : []),
    ...certificates(seen, now),
    ...backups(stack, seen),
    ...(seen.pendingPods ?? []).flatMap(({ name, ageMinutes, reason }) =>
      when(
        ageMinutes >= pendingMinutes,
        `The pod ${name} has been Pending for ${ageMinutes} min: ${reason}`,
        "Mend the workload, or give it room with workers.NAME.count or scaling.max. `npm run plan -- --manifests DIR` shows what fits.",
      ),
    ),
  ];
}

function mendMachine({ machines }: Stack, name: string): string {
  const slot = machines.find((machine) => machine.name === name)?.slot;
  if (!slot) return "It is no machine of this stack. Mend it, or take it out of the cluster.";
  return `Start it, or look with \`npm run cluster -- ssh ${slot}\`, or raise slots.${slot}.generation and run \`pulumi up\`.`;
}

function outputs({ machines, outputs: { controlPlanes = [], workers = [] } }: Stack): Problem[] {
  const published = new Set([...controlPlanes, ...workers].map(({ nodeName }) => nodeName));
  const stale =
    published.size === 0 || published.size !== machines.length || machines.some(({ name }) => !published.has(name));
  return when(stale, "The outputs do not list the stack's machines, so the last `up` has not finished.", up);
}

function etcd(stack: Stack, { etcd: main, eventsEtcd = [] }: Observation): Problem[] {
  if (!main) return [];
  if (failuresTolerated(main) < 0) {
    const fix = stack.outputs.clusterUid
      ? "Start the control planes that are down. If they are lost, restore: see docs/backups.md."
      : up;
    return [{ what: main.length > 0 ? "etcd has no quorum." : "No etcd member answers.", fix }];
  }
  const absent = stack.machines.filter(
    ({ name, controlPlane }) => controlPlane && !main.some((member) => member.name === name),
  );
  return [
    ...absent.map(({ name }) => ({ what: `${name} is no etcd member.`, fix: converge })),
    ...main.flatMap(({ name, healthy, learner, bytes = 0, errors = [] }) => [
      ...when(
        !healthy,
        `The etcd member ${name} ${learner ? "has not finished joining" : "does not answer"}.`,
        learner ? "If an `up` has failed, run it again. Otherwise remove it with etcdctl." : mendMachine(stack, name),
      ),
      ...when(
        bytes > largeShare * stack.etcdQuotaBytes || errors.length > 0,
        `The etcd member ${name} holds ${mib(bytes)} MiB of its ${mib(stack.etcdQuotaBytes)}. ${errors.join(" ")}`.trim(),
        "Delete objects that are not needed and run `npm run cluster -- etcd reclaim`, or raise controlPlane.etcd.quotaGb " +
          "and run `pulumi up`.",
      ),
    ]),
    ...eventsEtcd.flatMap(({ name, healthy }) =>
      when(
        !healthy && main.some((m) => m.name === name && m.healthy),
        `The Events etcd on ${name} does not answer.`,
        converge,
      ),
    ),
  ];
}

function apiServers(stack: Stack, { apiServers: servers = [], unseen }: Observation): Problem[] {
  const each = servers.flatMap(({ name, trouble, sans }) => {
    if (trouble) {
      // With no API at all, nothing can join in its place.
      const mend = servers.every((server) => server.trouble)
        ? `If it is down, start it. ${rebuildAdvice}`
        : mendMachine(stack, name);
      const fix = trouble.includes("expired") ? up : mend;
      return [{ what: `The API server on ${name} is not ready: ${trouble}.`, fix }];
    }
    const missing = stack.outputs.certSans?.filter((san) => !sans.includes(san)) ?? [];
    return when(missing.length > 0, `The certificate that ${name} serves lacks ${missing.join(", ")}.`, converge);
  });
  const alone = unseen.api && servers.some(({ trouble }) => !trouble);
  return [
    ...each,
    ...when(alone, `Nodes and pods cannot be listed: ${unseen.api}`, "Try again, and read the API server's log."),
  ];
}

function nodes(stack: Stack, { nodes: seen, drift }: Observation): Problem[] {
  if (!seen) return [];
  const { controlPlanes = [], workers = [], kubernetesVersion } = stack.outputs;
  return stack.machines.flatMap(({ name, controlPlane }) => {
    const node = seen.find((candidate) => candidate.name === name);
    if (!node) {
      const what = `${name} has no Node.`;
      return when(!drift?.mendable.includes(what), what, drift?.dead.includes(name) ? mendMachine(stack, name) : up);
    }
    const address =
      [...controlPlanes, ...workers].find(({ nodeName }) => nodeName === name)?.advertiseIp ?? node.address;
    const version = (controlPlane && kubernetesVersion) || node.version;
    return [
      ...when(!node.ready, `${name} is not Ready.`, deadAdvice(name)),
      ...when(
        node.cordoned,
        `${name} is cordoned.`,
        `If an \`up\` has failed, run it again. Otherwise \`kubectl uncordon ${name}\`.`,
      ),
      ...when(
        node.address !== address,
        `${name} advertises ${node.address}, and the outputs say ${address}.`,
        `If an \`up\` has failed, run it again. Otherwise replace it by raising ${generationSetting(name)}.`,
      ),
      ...when(node.version !== version, `${name} runs ${node.version}, and the outputs say ${version}.`, converge),
    ];
  });
}

function certificates({ certificates: all }: Observation, now: Date): Problem[] {
  return all.flatMap(({ name, starts, expires }) => {
    const [left, life] = [Date.parse(expires) - now.getTime(), Date.parse(expires) - Date.parse(starts)];
    // Each kind is renewed, or warned of, well before this.
    const late = left < Math.min(life / 10, 365 * 86_400_000);
    const newCa = left > 0 ? "Rotate the keys before then: see docs/keys.md." : "Move the workloads to a new stack.";
    const fix = name.endsWith("CA") ? newCa : converge;
    return when(
      late,
      `The certificate of ${name} ${left < 0 ? "ended" : "ends"} at ${expires}.`,
      name === "the kubeconfig" ? up : fix,
    );
  });
}

function backups({ backups: settings }: Stack, { lastBackup, unseen }: Observation): Problem[] {
  if (!settings) return [];
  if (unseen.backups) return [{ what: "The last backup is not known.", fix: unseen.backups }];
  return when(
    !lastBackup || lastBackup.ageMinutes > lateMinutes(settings.everyMinutes),
    lastBackup ? `The last backup is ${lastBackup.ageMinutes} min old.` : "There is no backup.",
    "Take one with `npm run cluster -- backup create`. Raise `converge` to set up the timers again, whose log is " +
      "`journalctl --unit kubeadm-aws-backup` on etcd's leader.",
  );
}
