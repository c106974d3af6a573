import { healthPath } from "../../../components/model/health";
import { isKeyFile } from "../../../components/model/kubeadm/keyring";
import { initConfiguration } from "../../../components/model/kubeadm/node-configuration";
import { renewalTurns } from "../../../components/model/kubeadm/renewal";
import type { ControlPlaneSettings } from "../../../components/model/node-scripts";
import type { ControlPlaneInput, WantedNode } from "../../../components/model/step-inputs";
import { digestOf } from "../ledger-entry";

/** What configure.sh applies. */
export function settingsOf(input: ControlPlaneInput, node: WantedNode): ControlPlaneSettings {
  return {
    // Taints are changed through the API, and are no reason to visit the machine.
    config: `${initConfiguration({ ...node, taints: [] })}---\n${input.clusterConfiguration}`,
    // Once there has been a rotation, the keys are rekey.sh's to compare and to write.
    files: Object.fromEntries(Object.entries(input.files).filter(([path]) => !input.keyring || !isKeyFile(path))),
    advertiseIp: node.advertiseIp,
    user: node.sshUser,
    readyPath: healthPath("readyz"),
    lifetimeSeconds: input.lifetimeMinutes * 60,
    renewalTurns: renewalTurns(node.slot, input.lifetimeMinutes),
    backups: input.backups,
  };
}

/** As the ledger keeps it. */
export function settingsDigest(input: ControlPlaneInput, node: WantedNode): string {
  return digestOf({ ...settingsOf(input, node), nodeFiles: input.nodeFiles });
}
