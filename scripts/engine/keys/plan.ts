// The order of a rotation. Every control plane trusts a key before any uses it, and kubelets follow once all do.
import { idOf, type Keyring } from "../../../components/model/kubeadm/keyring";
import type { Entry } from "../ledger-entry";
import { type Member, restarting } from "../membership/plan";
import type { Decision } from "../reconcile";

export type RotationAction = "trust-keys" | "switch-keys";

/** As the ledger has it. */
export interface KeyState {
  trusts: string;
  signs: string;
}

export function keyStateOf({ trusted, encryptionSeeds }: Keyring): KeyState {
  // The number of encryption keys counts too, since a generation that is shut out at once adds only that.
  return { trusts: [...trusted.map(idOf).sort(), encryptionSeeds.length].join(), signs: idOf(trusted[0]) };
}

export const keysText = ({ signs, trusts }: KeyState): string => `${signs} ${trusts}`;

export const kubeletKeysDiffer = (entry: Entry, wanted: KeyState | undefined): boolean =>
  wanted !== undefined && entry.kubeletKeys !== keysText(wanted);

/** For those that are leaving too, since they vote and serve until `retire`. */
export function planRotation(
  wanted: KeyState | undefined,
  members: Member[],
  entries: Map<string, Entry>,
): Decision<RotationAction> {
  if (!wanted) return undefined;
  // A silent one goes first. If it is dead, that stops the rotation before any other has restarted.
  const own = members.filter(({ name }) => entries.has(name)).toSorted((a, b) => Number(a.healthy) - Number(b.healthy));
  const next = (part: keyof KeyState, action: RotationAction): Decision<RotationAction> => {
    const behind = own.find(({ name }) => entries.get(name)?.[part] !== wanted[part]);
    return behind && restarting(action, behind.name, members);
  };
  return next("trusts", "trust-keys") ?? next("signs", "switch-keys");
}
