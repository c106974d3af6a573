// Runs just before Pulumi deletes a machine. `--target` and `--continue-on-error` can get there without `retire`.
import type { GuardInput } from "../../components/kubeadm/step-inputs";
import { reason, Refusal, retry } from "../remote/retry";
import { peekAtLedger } from "./ledger";

export async function guard({ nodeName, host, credentials }: GuardInput): Promise<void> {
  const listed = await retry(60, () => peekAtLedger(host, credentials)).catch((error: unknown) => {
    throw new Refusal(`${nodeName} is kept, because the cluster cannot say whether it is needed: ${reason(error)}`);
  });
  if (!listed.includes(nodeName)) return;
  throw new Refusal(
    `${nodeName} is kept, because it has not left the cluster. Run \`pulumi up\` without --target and ` +
      "--continue-on-error, which retires it first. If the guard itself was replaced, raise the slot's generation.",
  );
}
