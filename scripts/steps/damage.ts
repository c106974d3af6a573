// What is wrong with the stack's own objects in the cluster. The preview and `status` both ask, and any step mends it.
import type { LookInput } from "../../components/kubeadm/step-inputs";
import { apiPort } from "../../components/spec/firewall";
import { dialDirectly, type Reader, readerOf } from "../remote/https";
import { pause } from "../remote/retry";
import { ledgerName, ledgerPath, parseEntry, type StoredLedger } from "./ledger";
import { isOwnNode, placeOf } from "./ledger-repair";
import type { KubeNode } from "./nodes";
import { ownObjectPaths } from "./own-objects";
import { bypassedWebhooks } from "./webhooks";

/** A pull request's preview has no route to the API, and should not wait long to find that out. */
const routeSeconds = 4;

export async function findDamage(read: Reader): Promise<string[]> {
  // Before the ledger, which lists a machine before its Node appears.
  const nodes = (await read<{ items: KubeNode[] }>("/api/v1/nodes"))?.items ?? [];
  const [ledger, objects, webhooks] = await Promise.all([
    read<StoredLedger>(ledgerPath),
    Promise.all(ownObjectPaths.map((path) => read(path))),
    bypassedWebhooks(read),
  ]);
  const missing = ownObjectPaths.filter((_, index) => !objects[index]).map((path) => path.split("/").slice(-2));
  return [
    ...ledgerDamage(ledger, nodes.filter(isOwnNode)),
    ...missing.map((parts) => `The stack's ${parts.join("/")} is missing.`),
    ...webhooks.map((name) => `An \`up\` that did not finish has left the webhook ${name} bypassed for repairs.`),
  ];
}

function ledgerDamage(ledger: StoredLedger | undefined, nodes: KubeNode[]): string[] {
  const title = `The ledger, ConfigMap kube-system/${ledgerName},`;
  if (!ledger) return [`${title} is gone.`];
  const data = ledger.data ?? {};
  const wrong = [
    ...nodes.map(({ metadata }) => metadata.name).filter((name) => !Object.hasOwn(data, name)),
    ...Object.entries(data).flatMap(([name, json]) => {
      const place = placeOf(name);
      return place && parseEntry(json)?.role === place.role ? [] : name;
    }),
  ];
  return wrong.length > 0 ? [`${title} is wrong about ${wrong.join(", ")}.`] : [];
}

/** Prints the damage, a line each. Prints nothing if the API does not answer. */
export async function look({ host, admin }: LookInput): Promise<string> {
  const read = readerOf({ dial: dialDirectly, address: host, port: apiPort, credentials: admin });
  try {
    return (await Promise.race([read("/version"), pause(routeSeconds)])) ? (await findDamage(read)).join("\n") : "";
  } catch {
    return "";
  }
}
