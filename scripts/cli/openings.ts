// The firewall rules that let a runner in. They are resources of the stack, so any later run can find and close them.
import { runnerPurpose, takeOverPurpose } from "../../components/model/firewall";
import { systemClock } from "../remote/clock";
import { Refusal } from "../remote/errors";
import { retry } from "../remote/retry";
import { deploymentOf, type Resource } from "./deployment";
import { lockHolder } from "./lock";
import { pulumi } from "./pulumi";
import { readStack } from "./stack";

/** A refresh would need the cluster, at a time when this address is not let in. */
export const unattended = ["--skip-preview", "--refresh=false", "--suppress-outputs"];

function isOpening({ type, inputs }: Resource): boolean {
  const marked = inputs.description === runnerPurpose || inputs.description === takeOverPurpose;
  return marked && type.endsWith(":SecurityGroupIngressRule");
}

function rangesOf(rules: Resource[]): string {
  return [...new Set(rules.map(({ inputs }) => inputs.cidrIpv4))].join(", ");
}

/** By `destroy`, which does not run the program, and so works with settings that are refused or half applied. */
export async function closeOpenings(stack: string | undefined, takeOver: boolean): Promise<void> {
  const { resources, pending_operations: pending } = deploymentOf(readStack(stack, "export"));
  const open = resources.filter(isOpening);
  if (open.length > 0) await destroy(stack, open, takeOver);
  const unrecorded = pending.flatMap(({ type, resource }) =>
    type === "creating" && isOpening(resource) ? resource : [],
  );
  if (!unrecorded[0]) return;
  throw new Error(
    `Pulumi was killed while it let in ${rangesOf(unrecorded)}, so AWS may have rules that the stack does not. Delete ` +
      `the security group rules described as "${String(unrecorded[0].inputs.description)}", then run \`pulumi refresh --clear-pending-creates\`.`,
  );
}

function destroy(stack: string | undefined, open: Resource[], takeOver: boolean): Promise<void> {
  const args = ["destroy", ...unattended, ...open.map(({ urn }) => `--target=${urn}`)];
  const openedAt = Math.min(...open.map(({ created }) => Date.parse(created)));
  // Any other opening may be that of a person whose run is still going.
  const mayClear = takeOver && open.every(({ inputs }) => inputs.description === takeOverPurpose);
  const failure =
    `The firewall is still open to ${rangesOf(open)}. Mend what Pulumi names above; for a lock that no running ` +
    "Pulumi holds, that is `pulumi cancel`. Then run `npm run cluster -- close`.";
  console.error(`Closing the firewall to ${rangesOf(open)}.`);
  // The Pulumi of a cancelled step may still be stopping.
  return retry(systemClock, 120, async () => {
    const { ok, stderr } = await pulumi(stack, args);
    if (ok) return;
    const holder = mayClear ? lockHolder(stderr, openedAt) : "unknown";
    if (holder === "running here") throw new Error(failure);
    if (holder === "killed" && (await pulumi(stack, ["cancel"])).ok && (await pulumi(stack, args)).ok) return;
    throw new Refusal(failure);
  });
}
