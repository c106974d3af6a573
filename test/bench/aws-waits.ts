// A private 3 + 2 cluster, with the waits that AWS would add.
import { AWS_WAITS } from "../lab/plugins/terraform/waits";
import { build, threeAndTwo } from "./lab/cluster";
import { against, type Row, seconds } from "./row";

export async function measure(): Promise<Row[]> {
  const { start, ready, path } = await build({ ...threeAndTwo, "network.topology": "private" });
  const { LoadBalancer, NatGateway, Instance } = AWS_WAITS;
  // A target can be registered once it exists and its load balancer is active.
  const chain = Math.max(LoadBalancer, NatGateway + Instance) + Number(process.env.LAB_NLB_DELAY);
  return [
    against(
      "The same but private, with AWS's waits, from `pulumi up`",
      (ready - start) / 1000,
      "their longest chain",
      chain,
      1.1,
    ),
    ...path.map(({ name, took }) => ({ work: `… ${name}`, figure: seconds(took) })),
  ];
}
