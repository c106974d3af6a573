// Label selectors, for pods and for nodes.
import { z } from "zod";
import { list, map, maybe, text, word } from "./fields";

export type Labels = ReadonlyMap<string, string>;

export const labels = map(text);

export const requirement = z.object({
  key: word,
  operator: z.enum(["In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt"]),
  values: list(text),
});

export type Requirement = z.output<typeof requirement>;

export function equalTo(wanted: Labels): Requirement[] {
  return [...wanted].map(([key, value]) => ({ key, operator: "In", values: [value] }));
}

/** An absent selector selects nothing, and an empty one everything. */
export const selector = maybe(
  z
    .object({ matchLabels: labels, matchExpressions: list(requirement) })
    .transform(({ matchLabels, matchExpressions }) => [...equalTo(matchLabels), ...matchExpressions]),
);

const integer = (value = ""): number => (/^[+-]?\d+$/.test(value) ? Number(value) : NaN);

function meets({ operator, values }: Requirement, value: string | undefined): boolean {
  switch (operator) {
    case "In":
      return value !== undefined && values.includes(value);
    case "NotIn":
      return value === undefined || !values.includes(value);
    case "Exists":
      return value !== undefined;
    case "DoesNotExist":
      return value === undefined;
    case "Gt":
      return integer(value) > integer(values[0]);
    case "Lt":
      return integer(value) < integer(values[0]);
  }
}

export function matches(requirements: Requirement[] | undefined, present: Labels): boolean {
  return requirements?.every((wanted) => meets(wanted, present.get(wanted.key))) ?? false;
}
