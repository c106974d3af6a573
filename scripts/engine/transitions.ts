// Every change that a step can make to a ledger entry. One that ends in "Started" is written before the machine is
// touched, so that a step which is killed leaves a sign of what may be half done.
import type { WantedNode } from "../../components/model/step-inputs";
import { digestOf, type Entry, kubeletDigest } from "./ledger-entry";

/** The fields that change. It can run twice, if the ledger was written by another step meanwhile. */
export type Transition = (entry: Entry) => Partial<Entry>;

type Keys = Pick<Entry, "trusts" | "signs" | "kubeletKeys">;
type Marks = Pick<Entry, "labels" | "taints">;

const union = (first: string[], second: string[]): string[] => [...new Set([...first, ...second])];

export const transitions = {
  joined: () => () => ({ state: "joined" }),
  becameReady: () => () => ({ state: "ready" }),
  newNodeSeen:
    () =>
    ({ taints, droppedTaints = [] }) => ({ registering: true, taints: union(taints, droppedTaints) }),
  registrationStarted: () => () => ({ registering: true, podsAstray: true, state: "joined" }),
  registered: () => () => ({ registering: undefined, podsAstray: undefined }),
  changeMissed: () => () => ({ behind: true }),
  visited: (behind: boolean, down: string | undefined) => () => ({ behind: behind || undefined, down }),

  /** Claims them before they are set, so that a revert after a failure still removes them. */
  markingStarted: (own: Marks) => (entry) => ({
    labels: union(entry.labels, own.labels),
    taints: union(entry.taints, own.taints),
  }),
  marked:
    ({ drainTimeoutSeconds, discardLocalData }: WantedNode, own: Marks, marks: string) =>
    ({ taints, droppedTaints = [] }) => {
      const dropped = union(taints, droppedTaints).filter((taint) => !own.taints.includes(taint));
      const settings = { drainTimeoutSeconds, discardLocalData };
      return {
        ...own,
        ...settings,
        marks,
        droppedTaints: dropped.length > 0 ? dropped : undefined,
        cordoned: undefined,
      };
    },

  /** A control plane may no longer run the settings that were applied. */
  configureStarted: () => () => ({ applied: undefined }),
  configured:
    (applied: string) =>
    ({ state }) => ({ applied, state: state === "ready" ? state : "joined" }),

  kubeletChangeStarted: () => () => ({ kubelet: "" }),
  kubeletChanged: (node: WantedNode) => () => ({ kubelet: kubeletDigest(node) }),
  limitsSet: (node: WantedNode) => () => ({ limits: digestOf(node.limits) }),
  /** Its software is as on a new machine, so everything on top of that is due again. */
  reinstalled: (node: WantedNode) => () => ({
    converged: node.converge || undefined,
    applied: undefined,
    limits: undefined,
    kubelet: "",
    etcdQuota: undefined,
  }),

  interfaceChangeStarted: () => () => ({ secondary: "" }),
  interfaceChanged: (node: WantedNode) => () => ({ secondary: node.secondary?.address }),
  moveStarted: (from: string, to: string) => () => ({ address: to, movingFrom: from, applied: undefined }),
  moved: () => () => ({ movingFrom: undefined }),

  upgradeStarted: () => () => ({ upgrading: true, applied: undefined, etcdQuota: undefined }),
  upgraded: () => () => ({ upgrading: undefined, cordoned: undefined }),

  etcdChangeStarted: () => () => ({ etcdQuota: undefined }),
  etcdChanged: (etcdQuota: number) => () => ({ etcdQuota }),

  rekeyingStarted: (part: keyof Keys) => () => ({ [part]: undefined }),
  rekeyed: (keys: Keys) => () => keys,

  eventsEtcdStarted: () => () => ({ eventsEtcd: true }),
  eventsEtcdRemoved: () => () => ({ eventsEtcd: undefined }),

  /** Its kubelet's settings, its keys and its interfaces may have changed since the snapshot. */
  restored: () => () => ({ restored: true, kubelet: "", secondary: "", kubeletKeys: undefined }),
  podRangeChecked: () => () => ({ restored: undefined }),
} satisfies Record<string, (...facts: never[]) => Transition>;
