import { randomUUID } from "node:crypto";
import { proxyConfiguration } from "../../../components/model/kubeadm/cluster-configuration";
import { initConfiguration } from "../../../components/model/kubeadm/node-configuration";
import type { NodeSetup } from "../../../components/model/node-scripts";
import type { ControlPlaneSetup, WantedNode } from "../../../components/model/step-inputs";
import type { ClusterConnection } from "../connection";
import { keyStateOf } from "../keys/plan";
import { type Entry, newEntry } from "../ledger-entry";
import { eventsPod } from "../membership/events-pod";

export interface FirstControlPlane {
  node: WantedNode;
  /** For init.sh or restore.sh. */
  settings: NodeSetup;
  entry: Entry;
}

/** The control plane that starts a cluster alone, from nothing or from a snapshot. The others join it. */
export function firstControlPlane(cluster: ClusterConnection, input: ControlPlaneSetup): FirstControlPlane {
  const [node] = input.controlPlanes;
  if (!node) throw new RangeError("A cluster needs a control plane.");
  const peer = { name: node.name, address: node.advertiseIp };
  const settings = {
    ...cluster.identity(node),
    software: cluster.software(node),
    config: `${initConfiguration(node)}---\n${proxyConfiguration}---\n${input.clusterConfiguration}`,
    files: input.files,
    eventsPod: input.eventsEtcd ? eventsPod(peer, [], randomUUID()) : undefined,
  };
  const keys = input.keyring && keyStateOf(input.keyring);
  return { node, settings, entry: { ...newEntry(node, "joined"), ...keys, eventsEtcd: input.eventsEtcd || undefined } };
}
