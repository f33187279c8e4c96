/** `from` and `until` include their bound. On a datetime they take days, like on a date. */
export const OPERATORS = ["is", "not", "contains", "from", "until", "empty", "set"] as const;

export type Operator = (typeof OPERATORS)[number];

/** One condition of a list. In a URL it is `path.operator=value`, once for each value. */
export interface Filter {
  readonly path: string;
  readonly operator: Operator;
  /** As the API writes them; a reference is its id. `is` and `not` take several, `empty` and `set` none. */
  readonly values: readonly string[];
}

export const takesValues = (operator: Operator): boolean => operator !== "empty" && operator !== "set";

export function filterParameters(filters: readonly Filter[]): [string, string][] {
  return filters.flatMap(({ path, operator, values }) =>
    (takesValues(operator) ? values : [""]).map((value): [string, string] => [`${path}.${operator}`, value]),
  );
}

export function filtersIn(query: URLSearchParams): Filter[] {
  return [...new Set(query.keys())].flatMap((key) => {
    const operator = OPERATORS.find((name) => key.endsWith(`.${name}`));
    if (operator === undefined) return [];
    return {
      path: key.slice(0, -operator.length - 1),
      operator,
      values: takesValues(operator) ? query.getAll(key) : [],
    };
  });
}
