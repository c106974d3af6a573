// Waits for a group's new machines, and says in their own words why they do not come.
import type { Clock } from "../../remote/clock";
import { reason, Refusal } from "../../remote/errors";
import { waitFor } from "../../remote/retry";
import { type KubeNode, whyUnusable } from "../cluster/node-status";
import { type AutoScaling, type Group, isEnding } from "./auto-scaling";
import { takesPods } from "./marks";
import type { ScalingObserver } from "./observe";

/** Also time for the controller to replace a machine that has died meanwhile. */
const joinSeconds = 720;

/** How often AWS is asked for a console, or for the reason that nothing starts. */
const askSeconds = 20;

/** self-join.sh writes these. One failure can be a mirror's bad moment. */
const prefix = "kubeadm-aws: ";
const failed = `${prefix}joining failed`;
const failuresToGiveUp = 2;

interface Trouble {
  text: string;
  final?: boolean;
}

async function troubleOf(aws: AutoScaling, group: Group, nodes: Map<string, KubeNode>): Promise<Trouble> {
  const waiting = group.instances.find((one) => !isEnding(one) && !takesPods(nodes.get(one.name)));
  if (!waiting)
    return { text: `${group.name} launches no machine. ${(await aws.lastFailure(group.name)) ?? ""}`.trim() };
  const node = nodes.get(waiting.name);
  if (node && !whyUnusable(node)) return { text: `${waiting.name}: kubeadm-aws-controller has not marked it` };
  if (node) {
    const advice = "Look at the pods in kube-flannel, and mend or revert an edit of flannel.";
    return { text: `${waiting.name}: ${whyUnusable(node)}\n${advice}` };
  }
  const attempts = (await aws.console(waiting)).split(failed).slice(1);
  const log = (attempts.at(-1) ?? "").split(/\r?\n/).flatMap((line) => line.split(prefix).slice(1, 2));
  const text = [`${waiting.name} has not joined${log.length > 0 ? ". Its log ends:" : ""}`, ...log].join("\n  ");
  return { text, final: attempts.length >= failuresToGiveUp };
}

export async function awaitJoins(clock: Clock, observer: ScalingObserver): Promise<void> {
  let trouble: Trouble = { text: "waiting for new machines" };
  let asked = clock.now();
  const attempt = async (): Promise<void> => {
    const { due, nodes } = await observer.look();
    const [group] = due.flatMap(({ awaited }) => awaited);
    // The planner has something to do first, such as to open the groups once one machine has worked.
    if (!group || due.some(({ name, limits }) => name === group.pool && limits.length > 0)) return;
    if (clock.now() - asked > askSeconds * 1000) {
      asked = clock.now();
      trouble = await troubleOf(observer.aws, group, nodes);
    }
    throw new (trouble.final ? Refusal : Error)(trouble.text);
  };
  await waitFor(clock, (why) => why.split("\n")[0] ?? "", joinSeconds, attempt).catch((error: unknown) => {
    throw new Refusal(
      `A scaling pool's new machine takes no pods, so no more old ones leave. Mend the cause, or revert the edit.\n${reason(error)}`,
    );
  });
}
