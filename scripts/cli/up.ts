// `pulumi up` from an address that is let in only while it runs.
import { isIp } from "../../components/model/cidr";
import { runnerVariable, takeOverVariable } from "../../components/model/firewall";
import { systemClock } from "../remote/clock";
import { reason, Refusal } from "../remote/errors";
import { retry } from "../remote/retry";
import { closeOpenings, unattended } from "./openings";
import { pulumi } from "./pulumi";

export async function up(stack: string | undefined, addressUrl: string, takeOver: boolean): Promise<void> {
  await closeOpenings(stack, takeOver);
  const address = await ownAddress(addressUrl);
  console.error(`Letting in ${address} while Pulumi runs.`);
  const env = { [runnerVariable]: address, [takeOverVariable]: String(takeOver) };
  const { ok } = await pulumi(stack, ["up", ...unattended], env);
  await closeOpenings(stack, takeOver);
  if (!ok) throw new Error("`pulumi up` failed, and no opening is left. Mend what it names above, or revert the edit.");
}

function ownAddress(url: string): Promise<string> {
  return retry(systemClock, 20, async () => {
    const response = await fetch(url, { signal: AbortSignal.timeout(10_000) });
    if (response.status >= 500) throw new Error(`status ${response.status}`);
    const answer = (await response.text()).trim();
    if (response.ok && isIp(answer)) return answer;
    throw new Refusal("its answer is not one IPv4 address");
  }).catch((error: unknown) => {
    throw new Error(`--address-url: ${reason(error)}. Name a service that prints only its caller's IPv4 address.`);
  });
}
