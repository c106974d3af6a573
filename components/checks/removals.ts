// Edits that take away more than they seem to.
import { error, type Finding, warning } from "../model/findings";
import { defaultPool } from "../model/machine-settings";
import { type ClusterRecord, countsOf } from "../model/record";
import type { Spec } from "../model/settings";

export function checkRemovals(spec: Spec, record: ClusterRecord): Finding[] {
  const unread = shrunkByDefault(spec, record);
  return [...(unread.length > 0 ? unread : removedPools(spec, record)), ...backupsOff(spec, record)];
}

/** A setting can go missing in many ways, such as with an ESC environment, and its default is then no decision. */
function shrunkByDefault(spec: Spec, { choices }: ClusterRecord): Finding[] {
  const now = new Map(Object.entries(countsOf(spec)));
  const shrunk = Object.entries(choices?.counts ?? {}).filter(([pool, count]) => count > (now.get(pool) ?? 0));
  return (spec.unwritten ?? []).flatMap((setting) => {
    const pools = shrunk
      .map(([pool]) => pool)
      .filter((pool) => (pool === "control-plane") === (setting === "controlPlane"));
    const small = setting === "workers" ? `{ ${defaultPool}: {} }` : "{ count: 1 }";
    const message =
      `This setting is missing, and its default would remove machines of ${pools.join(", ")}. To keep them, put it ` +
      `back under "config:". To remove them, set it to \`${small}\`.`;
    return pools.length > 0 ? [error("setting-dropped", setting, message)] : [];
  });
}

function removedPools({ workers }: Spec, { choices }: ClusterRecord): Finding[] {
  const before = Object.keys(choices?.counts ?? {}).filter((pool) => pool !== "control-plane");
  const gone = before.filter((pool) => !Object.hasOwn(workers, pool));
  const added = Object.keys(workers).filter((pool) => !before.includes(pool) && workers[pool]?.count);
  if (gone.length === 0) return [];
  // `workers: {}` says in so many words that there is to be none.
  if (choices?.defaultWorkers && Object.keys(workers).length > 0) {
    const message =
      `The cluster has the default pool, ${defaultPool}, and \`workers\` does not name it, so its machines would be ` +
      `drained and deleted. To keep them, add \`${defaultPool}: {}\`. To remove them, add \`${defaultPool}: { count: 0 }\`.`;
    return [error("default-pool-dropped", "workers", message)];
  }
  if (added.length === 0) return [];
  return gone.map((pool) =>
    warning(
      "pool-renamed",
      `workers.${pool}`,
      `This pool goes, and ${added.join(" and ")} comes. A pool cannot be renamed in place: new machines join, and ` +
        `those of ${pool} are drained and deleted. To keep them, put its name back.`,
    ),
  );
}

function backupsOff({ backups }: Spec, { kubernetes, choices }: ClusterRecord): Finding[] {
  if (backups.enabled || !kubernetes || choices?.backups === false) return [];
  const message =
    "This turns backups off, so that no later write can be restored. The bucket and the recovery bundle stay, " +
    "unless the last `up` had backups.deleteOnDestroy: then every snapshot is deleted.";
  return [warning("backups-off", "backups.enabled", message)];
}

/** `others` are the names that the record has for them, if any. */
export function renamedCluster(name: string, instanceIds: string[], others: string[]): Finding[] {
  if (instanceIds.length === 0) return [];
  const old = others.length > 0 ? `the Cluster ${others.join(" and ")}` : `the Cluster that has ${instanceIds[0]}`;
  const message =
    `${name} would be a new, empty cluster, and ${old}, which the program no longer declares, would be deleted with ` +
    "its data. A Cluster cannot be renamed: put the old name back. To replace it, remove it in an `up` of its own.";
  return [error("cluster-renamed", "name", message)];
}

export function takenName(clusterId: string): Finding {
  const message =
    `The account has a cluster ${clusterId} that this Cluster did not make. If you gave it another parent, undo that ` +
    "or add an alias. If that cluster's stack was renamed, it keeps its old name in AWS: use another for this stack.";
  return error("cluster-exists", "name", message);
}
