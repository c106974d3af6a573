// Green means working: the proof before any machine leaves, and the step that ends an `up` with it.
import { machineNamed } from "../../../components/model/machine-names";
import type { NodesInput } from "../../../components/model/step-inputs";
import { reason, Refusal } from "../../remote/errors";
import type { Io } from "../../remote/io";
import { say } from "../../remote/log";
import { waitFor } from "../../remote/retry";
import { listDnsPods, replaceDeadDns } from "../cluster/dns";
import { type KubeNode, listNodes } from "../cluster/node-status";
import { cordon } from "../cluster/nodes";
import { evict } from "../cluster/pods";
import { endBypass } from "../cluster/webhooks";
import { ClusterConnection, sshSeconds } from "../connection";
import type { Ledger } from "../ledger";
import { withLedger } from "../recovery";
import { checkDaemons, daemons, finishRollout } from "./daemons";
import { BrokenLink } from "./links";
import { liveNodes, Probe, scalingSamples } from "./probe";

/** Time for a Node that has just died to be known as dead, and then for an image to be pulled. */
const patienceSeconds = 150;

/** How long DNS may fail before its pods are suspected of being on a bad machine. */
const dnsSeconds = 20;

const untested = "Pods, Services and DNS were not tested: checks.networkTest is off.";

export async function verify(io: Io, input: NodesInput): Promise<void> {
  if (!input.networkTest) return say(untested);
  const cluster = await ClusterConnection.open(io, input, sshSeconds.running, input.clusterUid);
  await withLedger(cluster, input.workers, (ledger) => proveNetwork(cluster, ledger, input));
  await endBypass(cluster, false);
}

/** On the machines that stay and are alive, so that a broken or dead one can still be replaced. */
export async function proveNetwork(
  cluster: ClusterConnection,
  ledger: Ledger,
  { workers, pools, networkTest }: NodesInput,
): Promise<void> {
  if (!networkTest) return say(untested);
  const { api, clock } = cluster;
  const machines = [...cluster.access.controlPlanes, ...workers];
  const scaling = Object.keys(pools).filter((pool) => pools[pool]?.scales);
  const names = [...machines.map(({ name }) => name), ...(await scalingSamples(api, scaling))];
  const live = (): Promise<KubeNode[]> => liveNodes(api, names);
  const probe = new Probe(api, (name, order) =>
    cluster.on(machineNamed(machines, name), 0, (shell) => shell.run("probe", order)),
  );
  let dnsFailing: number | undefined;
  const attempt = async (): Promise<string> => {
    const nodes = await live();
    const shown = await probe.attempt(nodes).catch(async (error: unknown) => {
      if (error instanceof BrokenLink && error.link === "dns") {
        dnsFailing ??= clock.now();
        if (clock.now() - dnsFailing > dnsSeconds * 1000) await rescueDns(cluster, ledger, names);
      }
      throw error;
    });
    // Again, since a program that ends soon after its start is ready for a moment.
    await checkDaemons(api, nodes);
    return shown;
  };
  try {
    for (const daemon of daemons) await finishRollout(api, daemon, live, patienceSeconds);
    say("testing pods, Services and DNS");
    say(await waitFor(clock, (why) => `not yet: ${why.split(/(?<=\.) /)[0]}`, patienceSeconds, attempt));
  } catch (error) {
    // Pulumi removes a chart last, and changes one only after machines have left.
    const escape = "If a chart is at fault, mend or remove it in one `up` with checks.networkTest: false.";
    throw new Refusal(`The cluster's network does not work, so no machine is deleted. ${reason(error)}\n${escape}`);
  } finally {
    await probe.remove().catch((error: unknown) => say(`The test pods are left for a later run: ${reason(error)}`));
  }
}

/** CoreDNS may be on the very machines that are dead, or are leaving because their network is broken. */
async function rescueDns({ api }: ClusterConnection, ledger: Ledger, staying: string[]): Promise<void> {
  const nodes = await listNodes(api);
  await replaceDeadDns(api, nodes);
  for (const pod of await listDnsPods(api)) {
    const node = nodes.get(pod.spec.nodeName ?? "");
    if (!node || staying.includes(node.metadata.name) || !ledger.entries.has(node.metadata.name)) continue;
    await cordon(api, node);
    await evict(api, pod);
  }
}
