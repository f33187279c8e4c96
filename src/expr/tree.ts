import type { OwnFunction } from "./own-function.ts";
import type { Primitive } from "./primitives.ts";
import type { Type } from "./type.ts";
import type { Value } from "./value.ts";

/** Offsets in UTF-16 units, the end excluded: into the specification, or into a caller's filter. */
export interface Span {
  readonly start: number;
  readonly end: number;
}

/**
 * The typed tree. It is smaller than the language: the checker rewrites `!=`, `not in`, set equality, paths through
 * lists and text with holes into these nodes, and makes every conversion explicit. So the items of a `list`, the
 * branches of an `if` and the arguments of `coalesce`, `least` and `greatest` all have the node's own scale.
 */
export type Expr = Node & { readonly type: Type; readonly span: Span };

export type Node =
  | { readonly kind: "literal"; readonly value: Value }
  /** `this`, a query's or loop's variable, a `let` name, an asked value, or a dotted name such as `reply.id`. */
  | { readonly kind: "variable"; readonly name: string }
  | { readonly kind: "me" }
  | { readonly kind: "now" }
  /** An `env` or `secret` constant. Other constants become literals. */
  | { readonly kind: "setting"; readonly name: string; readonly secret: boolean }
  /** `of` is one record. A bare field name is a field of the variable `this`. */
  | { readonly kind: "field"; readonly of: Expr; readonly name: string }
  | Chain
  /** A new text each time that it is worked out. */
  | { readonly kind: "random"; readonly length: number }
  /** A field of `this` before the transaction. Outside a write it is the current value. */
  | { readonly kind: "old" | "changed"; readonly entity: string; readonly name: string }
  | { readonly kind: "not" | "isEmpty"; readonly operand: Expr }
  | { readonly kind: "and" | "or"; readonly operands: readonly Expr[] }
  /** Both sides are single values of one kind, though numbers may differ in scale. Choices take `=` only. */
  | { readonly kind: "compare"; readonly operator: Comparison; readonly left: Expr; readonly right: Expr }
  /** Numbers on both sides have one scale. */
  | { readonly kind: "in"; readonly item: Expr; readonly list: Expr }
  /** Follows role inclusion. `Member` holds for any user, and `Anyone` even for an empty one. */
  | { readonly kind: "hasRole"; readonly user: Expr; readonly role: string }
  | { readonly kind: "matches"; readonly text: Expr; readonly pattern: string }
  | { readonly kind: "can"; readonly operation: Operation; readonly record: Expr; readonly field?: string }
  /** Whether the request carries the link in the field `name` of the record `of`. */
  | { readonly kind: "holds"; readonly of: Expr; readonly name: string }
  | { readonly kind: "if"; readonly condition: Expr; readonly whenTrue: Expr; readonly whenFalse: Expr }
  | { readonly kind: "call"; readonly primitive: Primitive; readonly args: readonly Expr[] }
  /** The arguments have the types of the function's parameters. It is called even where they are empty. */
  | { readonly kind: "invoke"; readonly function: OwnFunction; readonly args: readonly Expr[] }
  /** `of` is one row, and `position` is the member's in its type. */
  | { readonly kind: "member"; readonly of: Expr; readonly position: number }
  | { readonly kind: "list"; readonly items: readonly Expr[] }
  /** Every record of an entity. */
  | { readonly kind: "records"; readonly entity: string }
  | Query;

/** The record `of`, the one that its field `name` points to, and so on, until a field is empty or a record would repeat. */
export interface Chain {
  readonly kind: "chain";
  readonly of: Expr;
  readonly name: string;
}

export type Comparison = "=" | "<" | "<=" | ">" | ">=";

export const OPERATIONS = ["read", "create", "update", "delete"] as const;
export type Operation = (typeof OPERATIONS)[number];

/**
 * Runs over the items of `source` for which `where` holds.
 *
 * - `count` and `exists` have no `value`; `all` has a condition as its `value`.
 * - `sum`, `avg`, `min` and `max` skip empty values. `first` takes the first item's value, even an empty one.
 * - `collect` lists the values that are not empty, and joins them where they are lists. It keeps repeats.
 * - `first` and `collect` go by `order`, and then by the item itself (a record's id), ascending, or by its place in
 *   an `ordered` list.
 */
export interface Query {
  readonly kind: "query";
  readonly aggregate: "count" | "exists" | "all" | "sum" | "avg" | "min" | "max" | "first" | "collect";
  readonly variable: string;
  readonly source: Expr;
  readonly where?: Expr;
  readonly value?: Expr;
  readonly order: readonly SortKey[];
}

/** The key compares as it is, empties last in both directions: text is wrapped in `collate` and a choice in `rank`. */
export interface SortKey {
  readonly key: Expr;
  readonly descending: boolean;
}

export type { Primitive };

export const THIS = "this";
export const USER = "User";
