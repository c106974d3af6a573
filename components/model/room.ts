// How many machines the address ranges hold.
import { prefixLength } from "./cidr";
import type { Spec } from "./settings";
import { subnetCidr } from "./zones";

export const nodesInPodRange = ({ network }: Spec): number => 2 ** (24 - prefixLength(network.podCidr));

/** AWS keeps five addresses of a subnet, and the load balancers want eight free. */
export const machinesPerSubnet = ({ network }: Spec): number =>
  2 ** (32 - prefixLength(subnetCidr(network.vpcCidr, 0))) - 5 - 8;
