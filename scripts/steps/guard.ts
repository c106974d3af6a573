// Runs just before Pulumi deletes a machine. `--target` and `--continue-on-error` can get there without `retire`.
import type { GuardInput } from "../../components/kubeadm/step-inputs";
import { apiPort } from "../../components/spec/firewall";
import { call, complaint, dialDirectly } from "../remote/https";
import { reason, Refusal, retry } from "../remote/retry";
import { ledgerPath } from "./ledger";

export async function guard({ nodeName, host, credentials }: GuardInput): Promise<void> {
  const endpoint = { dial: dialDirectly, address: host, port: apiPort, credentials };
  const ledger = await retry(60, async () => {
    const reply = await call(endpoint, "GET", ledgerPath);
    if (reply.status !== 200) throw new Error(complaint(reply));
    return reply.body as { data?: Record<string, string> };
  }).catch((error: unknown) => {
    throw new Refusal(`${nodeName} is kept, because the cluster cannot say whether it is needed: ${reason(error)}`);
  });
  if (ledger.data?.[nodeName] === undefined) return;
  throw new Refusal(
    `${nodeName} is kept, because it has not left the cluster. Run \`pulumi up\` without --target and ` +
      "--continue-on-error, which retires it first. If the guard itself was replaced, raise the slot's generation.",
  );
}
