// Waits until newly joined Nodes are Ready and have a pod network.
import { generationSetting } from "../../../components/model/machine-names";
import { reason } from "../../remote/errors";
import { say } from "../../remote/log";
import { waitFor } from "../../remote/retry";
import { spreadDns } from "../cluster/dns";
import { listNodes, whyUnusable } from "../cluster/node-status";
import type { ClusterConnection } from "../connection";
import type { Ledger } from "../ledger";
import { transitions } from "../transitions";

const readySeconds = 300;

/** Only for those that have never been Ready, so that a node which has died since blocks nothing. */
export async function awaitNewNodes(cluster: ClusterConnection, ledger: Ledger, fresh: string[]): Promise<void> {
  await awaitReady(cluster, fresh);
  await spreadDns(cluster.api);
  await ledger.record(fresh, transitions.becameReady());
}

async function awaitReady(cluster: ClusterConnection, wanted: string[]): Promise<void> {
  say(`waiting for ${wanted.length > 1 ? `${wanted.length} new Nodes` : wanted.join()} to be Ready`);
  const look = async (): Promise<void> => {
    const nodes = await listNodes(cluster.api);
    const waiting = wanted.flatMap((name) => {
      const why = whyUnusable(nodes.get(name));
      return why ? `${name}: ${why}. To replace it, raise ${generationSetting(name)}.` : [];
    });
    if (waiting.length > 0) throw new Error(waiting.join("\n  "));
  };
  await waitFor(cluster.clock, (why) => `cannot take pods yet: ${why.split("\n")[0]}`, readySeconds, look).catch(
    (error: unknown) => {
      const advice = "Look at the pods in kube-flannel. Mend or revert an edit of flannel, or replace the machine.";
      throw new Error(`A new Node cannot take pods after ${readySeconds} s. ${advice}\n  ${reason(error)}`);
    },
  );
}
