// Finds the workloads whose pods a selector selects.
import { type Labels, matches, type Requirement } from "../../model/selectors";
import type { PodTerm } from "./pod";
import type { Workload } from "./workloads";

export const namespaceLabel = "kubernetes.io/metadata.name";

export interface PodQuery {
  labelSelector?: Requirement[];
  namespaces: string[];
  namespaceSelector?: Requirement[];
}

/** A rule's selector as the API server completes it for one pod. */
export function queryOf(term: Partial<PodTerm>, { labels, object }: Workload): PodQuery {
  const own = (keys: string[] = [], operator: "In" | "NotIn"): Requirement[] =>
    keys.filter((key) => labels.has(key)).map((key) => ({ key, operator, values: [labels.get(key) ?? ""] }));
  const { labelSelector, namespaces = [], namespaceSelector } = term;
  return {
    labelSelector: labelSelector?.concat(own(term.matchLabelKeys, "In"), own(term.mismatchLabelKeys, "NotIn")),
    namespaces: namespaces.length > 0 || namespaceSelector ? namespaces : [object.namespace],
    namespaceSelector,
  };
}

export function selects(query: PodQuery, { labels, object: { namespace } }: Workload): boolean {
  if (!matches(query.labelSelector, labels)) return false;
  const namespaceLabels: Labels = new Map([[namespaceLabel, namespace]]);
  return query.namespaces.includes(namespace) || matches(query.namespaceSelector, namespaceLabels);
}

/** Indexed by label, because thousands of workloads may each have a selector. */
export class PodIndex<Item extends Workload> {
  /** How many workloads the queries have looked at. */
  examined = 0;
  private readonly byLabel = new Map<string, Item[]>();

  constructor(private readonly all: Item[]) {
    for (const item of all) {
      for (const [key, value] of item.labels) {
        const items = this.byLabel.get(`${key}=${value}`) ?? [];
        items.push(item);
        this.byLabel.set(`${key}=${value}`, items);
      }
    }
  }

  find(query: PodQuery): Item[] {
    let candidates = this.all;
    for (const { key, operator, values } of query.labelSelector ?? []) {
      if (operator !== "In" || values.length !== 1) continue;
      const labelled = this.byLabel.get(`${key}=${values[0]}`) ?? [];
      if (labelled.length < candidates.length) candidates = labelled;
    }
    this.examined += candidates.length;
    return candidates.filter((item) => selects(query, item));
  }
}
