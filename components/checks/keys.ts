// The order of a rotation: new keys in one `up`, and the old ones shut out in a later one.
import { error, type Finding, warning } from "../model/findings";
import { generationsOf } from "../model/key-generations";
import type { ClusterRecord } from "../model/record";
import type { Spec } from "../model/settings";

/** The steps can offer sshd no more keys than this and one more. */
const mostTrusted = 4;

export function checkKeys(spec: Spec, record: ClusterRecord): Finding[] {
  const { generation, trustPrevious } = spec.keys;
  const { keys, keysInUse = [], kubernetes } = record;
  const [path, trustPath] = ["keys.generation", "keys.trustPrevious"];
  if (!keys && !kubernetes && spec.recoveryBundle && generation > 0 && keysInUse.length === 0) {
    const why = "The keys in recoveryBundle are this stack's generation 0, and this would shut them out.";
    return [error("keys-order", path, `${why} Remove \`keys\`. You can rotate them after the restore.`)];
  }
  if (!keys) {
    const message =
      "The record does not say which keys the cluster has. Set this back, run `pulumi up`, and raise it afterwards. " +
      "If the cluster is on this generation and its record was lost, override this finding.";
    return kubernetes && generation > 0 ? [error("keys-unrecorded", path, message)] : [];
  }
  if (keys.shutOut.includes(generation)) {
    const fix = `Set it back, or to ${keys.highest + 1} for new keys.`;
    return [error("keys-order", path, `The keys of generation ${generation} have been shut out for good. ${fix}`)];
  }
  const { trusted, shutOut } = generationsOf(spec, record);
  const leaving = shutOut.filter((number) => !keys.shutOut.includes(number));
  const settled = String(keysInUse) === String(generation);
  if (leaving.length > 0 && !settled) {
    const why = `The cluster must be on generation ${generation} before it can do without the others.`;
    const fix = "Set this to true until an `up` has finished, and to false in a later one.";
    return [error("keys-order", trustPath, `${why} ${fix}`)];
  }
  if (leaving.some((number) => number > generation)) {
    const why = "A later generation's CA is signed by this one's, and would still be accepted.";
    const fix = `Set this to true and keys.generation to ${keys.highest} or more, and shut out the others afterwards.`;
    return [error("keys-order", trustPath, `${why} ${fix}`)];
  }
  if (trusted.length > mostTrusted) {
    const fix = "Raise it by one at a time, and shut out the earlier keys in between, with keys.trustPrevious: false.";
    return [error("keys-order", path, `That would have the cluster trust ${trusted.length} generations. ${fix}`)];
  }
  if (leaving.length > 0) {
    const message =
      "This shuts out every kubeconfig, token and SSH key from before the rotation, and nodes that the stack did not " +
      "make. It cannot be undone. Run `pulumi up` first in the stacks that read this one.";
    return [warning("keys-shut-out", trustPath, message)];
  }
  const pending = trustPrevious && trusted.length > 1;
  const message = "The earlier keys still work. Set this to false once every user of the cluster has the new ones.";
  return pending ? [warning("keys-trusted", trustPath, message)] : [];
}
