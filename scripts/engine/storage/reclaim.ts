// Wins back etcd's space. It writes nothing to the cluster, and so works while etcd is full.
import type { ScriptInputs } from "../../../components/model/node-scripts";
import type { Etcd } from "../../remote/etcd";
import { say } from "../../remote/log";
import { eachName, reconcile } from "../reconcile";
import { planReclaim, type ReclaimAction, type StorageState } from "./plan";

/** Runs reclaim.sh on a member's machine. */
export type OnMember = (name: string, order: ScriptInputs["reclaim"]) => Promise<unknown>;

async function look(etcd: Etcd): Promise<StorageState> {
  const members = (await etcd.observe()).map(async (member) => {
    const { leader = false, bytes = 0 } = member.healthy ? await etcd.status(member) : {};
    return { ...member, wanted: true, leader, bytes };
  });
  const seen = await Promise.all(members);
  return { members: seen, full: seen.some(({ healthy }) => healthy) ? await etcd.fullMembers() : [] };
}

/** Gives the members as they are afterwards. */
export async function reclaim(etcd: Etcd, quotaBytes: number, run: OnMember): Promise<StorageState["members"]> {
  const doing = { compact: "dropping etcd's old revisions", defragment: "defragmenting its etcd" };
  const act = (action: keyof typeof doing): ReturnType<typeof eachName> =>
    eachName((name) => {
      say(`${name}: ${doing[action]}`);
      return run(name, { action, port: etcd.ports.client });
    });
  const { members } = await reconcile<StorageState, ReclaimAction>({
    look: () => look(etcd),
    plan: (seen, history) => planReclaim(quotaBytes, seen, history),
    actions: {
      compact: act("compact"),
      defragment: act("defragment"),
      "clear-alarm": (_, { full }) => Promise.all(full.map((id) => etcd.clearFull(id))),
    },
  });
  return members;
}
