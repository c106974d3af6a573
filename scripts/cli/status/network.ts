// The test that ends an `up`, without its waits for a rollout and without its repairs.
import { checkDaemons } from "../../engine/network/daemons";
import { BrokenLink } from "../../engine/network/links";
import { liveNodes, Probe, scalingSamples } from "../../engine/network/probe";
import { reason } from "../../remote/errors";
import type { Io } from "../../remote/io";
import type { Kubernetes } from "../../remote/kubernetes";
import { retry } from "../../remote/retry";
import { reachAdvice, runOn } from "../reach";
import type { StackCluster } from "../state";

/** `fix` is there if the network does not work. */
export interface NetworkTest {
  what: string;
  fix?: string;
}

const patienceSeconds = 30;

export async function testNetwork(io: Io, cluster: StackCluster, api: Kubernetes): Promise<NetworkTest> {
  const probe = new Probe(api, (name, order) => runOn(io, cluster, name, "probe", order));
  const attempt = async (): Promise<string> => {
    const samples = await scalingSamples(api, Object.keys(cluster.outputs.pools ?? {}));
    const nodes = await liveNodes(api, [...cluster.machines.map(({ name }) => name), ...samples]);
    await checkDaemons(api, nodes);
    return probe.attempt(nodes);
  };
  try {
    return { what: await retry(api.clock, patienceSeconds, attempt) };
  } catch (error) {
    if (error instanceof BrokenLink) return { what: error.what, fix: error.fix };
    return { what: `Pods, Services and DNS could not be tested: ${reason(error)}`, fix: reachAdvice };
  } finally {
    // A later test removes what is left.
    await probe.remove().catch(() => undefined);
  }
}
