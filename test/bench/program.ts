// The program under Pulumi's mocks, with three control planes and one pool.
import type { NodesInput } from "../../components/model/step-inputs";
import { deploy, type Deployment } from "../unit/support/deployment";

export function deployWorkers(count: number, topology: "public" | "private" = "public"): Promise<Deployment> {
  const network = { topology, zones: 3, podCidr: "172.16.0.0/12" };
  return deploy({ network, controlPlane: { count: 3 }, workers: { general: { count } } });
}

/** That of `retire`, which has all that `workers` reads. */
export const nodesInput = (deployment: Deployment): NodesInput => deployment.stdin("retire") as NodesInput;
