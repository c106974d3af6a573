// Label selectors, for pods and for nodes.
import { z } from "zod";
import type { Labels, Requirement } from "../../model/selectors";
import { list, map, maybe, text, word } from "./fields";

export const labels = map(text);

export const requirement = z.object({
  key: word,
  operator: z.enum(["In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt"]),
  values: list(text),
});

export function equalTo(wanted: Labels): Requirement[] {
  return [...wanted].map(([key, value]) => ({ key, operator: "In", values: [value] }));
}

/** An absent selector selects nothing, and an empty one everything. */
export const selector = maybe(
  z
    .object({ matchLabels: labels, matchExpressions: list(requirement) })
    .transform(({ matchLabels, matchExpressions }) => [...equalTo(matchLabels), ...matchExpressions]),
);
