import { labelOf } from "../expr/label.ts";
import type { Expr } from "../expr/tree.ts";
import type { Template } from "./template.ts";

/** A row of section 2. Panels that share a route make one page. */
export type Panel = EntityPanel | ContentPanel;

export interface PanelRow {
  /** Its position in `Model.panels`. */
  readonly id: number;
  readonly route: string;
  readonly title: string;
  /** None where the cell is empty: then whoever has a use for it sees it. */
  readonly roles: readonly string[];
  /** On a route with `:id`: the entity of the record that the id names, if a `record of` row says so. */
  readonly pageEntity?: string;
  readonly line: number;
}

/** It shows or makes records of one entity. */
export interface EntityPanel extends PanelRow, ListColumns {
  readonly entity: string;
  /** The list field of the page's record that stands for the entity, as in `list of orders`. */
  readonly listField?: string;
  /** If that is a `via` field: the one by which these records point to the page's. */
  readonly linkField?: string;
  readonly shows: EntityShows;
  /** A condition on `this`. It sees only what the caller may read. */
  readonly where?: Expr;
  /** Field names, or dotted paths through references. None where the cell is empty. */
  readonly fields: readonly string[];
  /** As the API's `sort` takes them: `-total`, `owner.name`. */
  readonly sort: readonly string[];
}

/** The row's `Edits`, `Buttons` and `Totals`. Each is empty on a kind of screen that has no use for it. */
export interface ListColumns {
  /** The entity's own fields. */
  readonly edits: readonly string[];
  /** Actions. */
  readonly buttons: readonly string[];
  readonly totals: readonly ListTotal[];
}

export const TOTAL_AGGREGATES = ["sum", "avg", "min", "max"] as const;

export interface ListTotal {
  readonly aggregate: (typeof TOTAL_AGGREGATES)[number];
  readonly field: string;
}

/** It shows something that the author wrote. */
export interface ContentPanel extends PanelRow {
  readonly entity?: undefined;
  readonly shows: ContentShows;
  /** Of a text: its Markdown. `this` is the page's record. */
  readonly template?: Template;
}

export const hasEntity = (panel: Panel): panel is EntityPanel => panel.entity !== undefined;

export const PERIODS = ["day", "week", "month", "quarter", "year"] as const;

export type Period = (typeof PERIODS)[number];

export interface Measure {
  readonly aggregate: "count" | "sum" | "avg" | "min" | "max";
  /** A field name or dotted path. Absent for `count`. */
  readonly field?: string;
}

/** What records are grouped by: `project.customer`, or `month of day`. */
export interface GroupKey {
  readonly by: string;
  readonly period?: Period;
}

export type Shows = EntityShows | ContentShows;

export type ContentShows =
  /** `path` is its key in `Model.components`. */
  { readonly kind: "component"; readonly path: string } | { readonly kind: "text"; readonly name: string };

export type EntityShows =
  | ({ readonly kind: "list" } & Partial<GroupKey>)
  | { readonly kind: "cards" | "record" }
  /** It is in steps, or repeats, or neither. One that `changes` is for the page's record, and creates none. */
  | {
      readonly kind: "form";
      readonly changes?: boolean;
      readonly steps?: boolean;
      readonly repeating?: { readonly kept: readonly string[] };
    }
  /** `by` is `state` unless the row names a choice field. */
  | { readonly kind: "board"; readonly by: string }
  | { readonly kind: "calendar"; readonly from: string; readonly to?: string; readonly by?: string }
  | { readonly kind: "filter"; readonly paths: readonly string[] }
  | ({ readonly kind: "figure" } & Measure & Partial<GroupKey>)
  | ({ readonly kind: "pivot"; readonly rows: GroupKey; readonly columns: GroupKey } & Measure);

/** What one must be allowed to do, to have a use for the row. */
export const operationOf = (shows: EntityShows): "read" | "create" | "update" =>
  shows.kind !== "form" ? "read" : shows.changes ? "update" : "create";

/** No one panel's title names a page of several, so its route does: `/sales-report` is "Sales report". */
export const routeLabel = (route: string): string =>
  route.includes(":") ? "" : labelOf((route.split("/").at(-1) ?? "").replaceAll("-", "_"));

const groupsOf = ({ shows }: EntityPanel): string[] =>
  shows.kind === "list" && shows.by !== undefined ? [shows.by] : [];

/** The paths that it groups and then sorts by, without their directions. */
export const sortKeysOn = (panel: EntityPanel): string[] => [
  ...groupsOf(panel),
  ...panel.sort.map((key) => key.replace(/^-/, "")),
];

/** The fields whose order, or range, decides which records come first. */
export function sortedBy(panel: EntityPanel): string[] {
  const { shows } = panel;
  if (shows.kind === "calendar") return [shows.from, shows.to ?? shows.from];
  return sortKeysOn(panel).slice(0, groupsOf(panel).length + 1);
}
