// A wrong verdict on the releases must not block a repair, so it stops only an edit that could have caused it.
import { isDeepStrictEqual } from "node:util";
import type { Finding } from "../model/findings";
import { kubeletArgument } from "../model/kubeadm/reserved";
import type { MachineSpec } from "../model/machines";
import type { Layout } from "./changes";

/** Whether every place where a pod could run is still there, as it was. */
export function keepsCapacity(before: Layout, after: Layout): boolean {
  const offer = ({ instanceType, diskGb, zone, labels, taints, kubelet }: MachineSpec): unknown[] => [
    ...[instanceType, diskGb, zone, labels, taints],
    ...[kubelet?.reserved, kubeletArgument({ kubelet }, "max-pods"), kubeletArgument({ kubelet }, "eviction-hard")],
  ];
  const system = ({ spec }: Layout): unknown[] => [spec.kubernetesVersion, spec.controlPlane.eventsEtcd];
  const offers = new Map(after.machines.map((machine) => [machine.slot, offer(machine)]));
  return (
    isDeepStrictEqual(system(before), system(after)) &&
    before.machines.every((machine) => isDeepStrictEqual(offer(machine), offers.get(machine.slot)))
  );
}

export function asWarning(finding: Finding): Finding {
  if (finding.severity !== "error") return finding;
  const why = "This edit changes no release and takes away no capacity, so it may go ahead.";
  return { ...finding, severity: "warning", message: `${finding.message} ${why}` };
}
