import { randomUUID } from "node:crypto";
import { initConfiguration } from "../../components/kubeadm/node-configuration";
import type { ControlPlaneSetup, WantedNode } from "../../components/kubeadm/step-inputs";
import { eventsPod } from "./events-pod";
import { type Entry, newEntry } from "./ledger";
import type { Link } from "./link";

export interface Founding {
  node: WantedNode;
  /** For init.sh or restore.sh. */
  settings: object;
  entry: Entry;
}

/** The control plane that starts a cluster alone, from nothing or from a snapshot. The others join it. */
export function founding(link: Link, input: ControlPlaneSetup): Founding {
  const [node] = input.controlPlanes;
  if (!node) throw new RangeError("A cluster needs a control plane.");
  const peer = { name: node.name, address: node.advertiseIp };
  const settings = {
    ...link.identity(node),
    software: link.software(node),
    config: `${initConfiguration(node)}---\n${input.clusterConfiguration}`,
    files: input.files,
    eventsPod: input.eventsEtcd ? eventsPod(peer, [], randomUUID()) : undefined,
  };
  return { node, settings, entry: { ...newEntry(node, "joined"), eventsEtcd: input.eventsEtcd || undefined } };
}
