import type { Expr, Operation } from "../expr/tree.ts";

export const ANYONE = "Anyone";
export const MEMBER = "Member";
export const ADMIN = "Admin";

export interface Role {
  readonly name: string;
  readonly label: string;
  /** The role itself and all that it includes, directly or not. */
  readonly includes: ReadonlySet<string>;
  readonly was: readonly string[];
  readonly line: number;
}

/** One role's right to one operation on one entity. A row of section 6 may give several. */
export interface Grant {
  readonly role: string;
  readonly operation: Operation;
  /**
   * Exactly the fields that it lets through. For `read`, that is with `id` and `version` and never a `hidden` one.
   * For `create` and `update`, only fields that a caller can write in that operation.
   */
  readonly fields: ReadonlySet<string>;
  /** The row has no `Fields`, which is what `can(update, record)` asks for. */
  readonly whole: boolean;
  readonly where?: Expr;
  readonly line: number;
}

export interface NeverPromise {
  /** Operations and action names. */
  readonly never: readonly string[];
  readonly entities: readonly string[];
  /** Absent where the promise is about the whole record. */
  readonly fields?: ReadonlyMap<string, ReadonlySet<string>>;
  /** By entity, since bare names are typed for each. */
  readonly where: ReadonlyMap<string, Expr>;
  readonly line: number;
}

/** A `be` row, for one of its entities: no sequence of steps commits a record for which `where` holds. */
export interface Invariant {
  readonly entity: string;
  /** About `this`. It has no caller, so there is no `me`, `can`, `holds` or `old` in it. */
  readonly where: Expr;
  /** The `Where` cell as written, with its escapes. */
  readonly text: string;
  readonly line: number;
}

/** Nobody is given these two: they follow from being signed in or not. */
export const isImplicitRole = (role: string): boolean => role === ANYONE || role === MEMBER;
