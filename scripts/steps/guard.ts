// Run just before Pulumi deletes something. `--target` and `--continue-on-error` can get there without the steps.
import type { AddressGuardInput, GuardInput } from "../../components/kubeadm/step-inputs";
import { overlap } from "../../components/spec/cidr";
import { reason, Refusal, waitFor } from "../remote/retry";
import { parseEntry, peekAtLedger } from "./ledger";

function ask(
  what: string,
  { host, internalHost, credentials }: Omit<GuardInput, "nodeName">,
): Promise<Map<string, string>> {
  const attempt = (): Promise<Map<string, string>> =>
    peekAtLedger(host, credentials).catch((error: unknown) =>
      internalHost ? peekAtLedger(internalHost, credentials).catch(() => Promise.reject(error)) : Promise.reject(error),
    );
  return waitFor((why) => `asking the cluster: ${why}`, 60, attempt).catch((error: unknown) => {
    throw new Refusal(`${what} is kept, because the cluster cannot say whether it is needed: ${reason(error)}`);
  });
}

/** Before a machine. */
export async function guard({ nodeName, ...way }: GuardInput): Promise<void> {
  if (!(await ask(nodeName, way)).has(nodeName)) return;
  throw new Refusal(
    `${nodeName} is kept, because it has not left the cluster. Run \`pulumi up\` without --target and ` +
      "--continue-on-error, which retires it first. If the guard itself was replaced, raise the slot's generation.",
  );
}

/** Before the targets and interfaces that a move leaves behind. */
export async function addressGuard({ range, ...way }: AddressGuardInput): Promise<void> {
  const what = `Each address in ${range}`;
  for (const [name, json] of await ask(what, way)) {
    const entry = parseEntry(name, json);
    const uses = [entry.address, entry.movingFrom].some((address) => address && overlap(range, `${address}/32`));
    if (!uses) continue;
    throw new Refusal(
      `${what} is kept, because ${name} has not moved. Run \`pulumi up\` without --target and --continue-on-error.`,
    );
  }
}
