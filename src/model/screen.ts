import type { Expr } from "../expr/tree.ts";

/** A row of section 2. Panels that share a route make one page. */
export interface Panel {
  /** Its position in `Model.panels`. */
  readonly id: number;
  readonly route: string;
  readonly title: string;
  readonly entity: string;
  readonly shows: Shows;
  /** A condition on `this`. It sees only what the caller may read. */
  readonly where?: Expr;
  /** Field names, or dotted paths through references. None where the cell is empty. */
  readonly fields: readonly string[];
  /** As the API's `sort` takes them: `-total`, `owner.name`. */
  readonly sort: readonly string[];
  /** None where the cell is empty: then whoever has a use for it sees it. */
  readonly roles: readonly string[];
  readonly line: number;
}

export type Period = "day" | "week" | "month" | "year";

export type Shows =
  | { readonly kind: "list" | "form" | "record" }
  /** `by` is `state` unless the row names a choice field. */
  | { readonly kind: "board"; readonly by: string }
  | { readonly kind: "calendar"; readonly from: string; readonly to?: string; readonly by?: string }
  | {
      readonly kind: "figure";
      readonly aggregate: "count" | "sum" | "avg" | "min" | "max";
      /** A field name or dotted path, as is `by`. Absent for `count`. */
      readonly field?: string;
      readonly by?: string;
      readonly period?: Period;
    };
