// The provider's own inputs, and when a change to them replaces the provider and so every resource.
import { existsSync, readFileSync } from "node:fs";
import { isDeepStrictEqual } from "node:util";
import { parse as parseYaml } from "yaml";
import { changedKeys, list, type Properties, record, refuseOthers, UNKNOWN } from "../host/properties";
import type { Diff } from "../host/provider";

const CHOOSE_CLUSTER = ["kubeconfig", "context"];
const SWITCHES = [
  "enableSecretMutable",
  "enableConfigMapMutable",
  "enablePatchForce",
  "upsertExistingObjects",
] as const;

export type Switch = (typeof SWITCHES)[number];

export function checkSettings(settings: Properties): void {
  refuseOthers("Kubernetes provider settings", settings, [...CHOOSE_CLUSTER, ...SWITCHES, "clusterIdentifier"]);
  // The real plugin would fall back on ~/.kube/config, which may name a cluster that matters.
  if (!settings.kubeconfig) throw new Error("in the lab, a Kubernetes provider needs an explicit kubeconfig");
}

/** `kubeconfig` is either a path or the text itself. */
export function kubeconfigText({ kubeconfig }: Properties): string {
  const given = String(kubeconfig ?? "");
  return existsSync(given) ? readFileSync(given, "utf8") : given;
}

function activeCluster(settings: Properties): unknown {
  let config: Properties;
  try {
    config = record(parseYaml(kubeconfigText(settings)));
  } catch {
    throw new Error("kubeconfig is not valid YAML"); // The parser's message quotes the text.
  }
  const entry = (kind: string, name: unknown): Properties =>
    record(
      list(config[`${kind}s`])
        .map(record)
        .find((item) => item.name === name)?.[kind],
    );
  const context = entry("context", settings.context ?? config["current-context"]);
  return entry("cluster", context.cluster);
}

export function diffSettings(olds: Properties, news: Properties): Diff {
  const changed = changedKeys(olds, news);
  // The identifier decides only once it is on both sides: adding it does not yet protect.
  if (olds.clusterIdentifier && news.clusterIdentifier) {
    return { changed, replaces: changed.filter((key) => key === "clusterIdentifier") };
  }
  const moved =
    CHOOSE_CLUSTER.some((key) => news[key] === UNKNOWN) || !isDeepStrictEqual(activeCluster(olds), activeCluster(news));
  return { changed, replaces: moved ? changed.filter((key) => CHOOSE_CLUSTER.includes(key)) : [] };
}
