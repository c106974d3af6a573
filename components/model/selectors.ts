// Whether labels meet a selector.
export type Labels = ReadonlyMap<string, string>;

export interface Requirement {
  key: string;
  operator: "In" | "NotIn" | "Exists" | "DoesNotExist" | "Gt" | "Lt";
  values: string[];
}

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
