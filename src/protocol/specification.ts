import type { Operation } from "../expr/tree.ts";
import type { StateView } from "./app.ts";

/** The body of `GET /api/specification`, which only Admins may ask for. */
export interface SpecificationView {
  /** The Markdown as written. It can name a secret, but never hold one. */
  readonly source: string;
  readonly entities: readonly EntityOutline[];
  /** Who may take the actions that have no record. */
  readonly application: readonly Right[];
  readonly roles: readonly RoleOutline[];
}

export interface EntityOutline {
  readonly name: string;
  readonly label: string;
  /** The labels of the fields that hold its own values: neither references nor what every record has. */
  readonly fields: readonly string[];
  readonly references: readonly Reference[];
  readonly states: readonly StateView[];
  readonly moves: readonly Move[];
  /** The four operations, then the actions that people take. */
  readonly rights: readonly Right[];
}

export interface Reference {
  readonly label: string;
  /** An entity's name. */
  readonly target: string;
  /** A `part` belongs to its target. */
  readonly kind: "one" | "many" | "part";
}

/** One arrow of a state diagram. */
export interface Move {
  /** Absent where the record is being created. */
  readonly from?: string;
  readonly to: string;
  readonly label: string;
  /** A timer or an effect takes it, and no person. */
  readonly automatic: boolean;
}

export interface RoleOutline {
  readonly name: string;
  readonly label: string;
}

export interface Right {
  readonly to: { readonly operation: Operation } | { readonly action: string; readonly label: string };
  /** One for each of the specification's roles, in their order: the ways in which its holders have the right. */
  readonly byRole: readonly (readonly Allowance[])[];
}

export interface Allowance {
  /** The label of the role that the row names, which may be an included one. */
  readonly role: string;
  /** As written. */
  readonly where?: string;
  /** Labels. Absent where the row does not narrow them. */
  readonly fields?: readonly string[];
  /** The labels of the states in which an action can be taken. */
  readonly states?: readonly string[];
  /** 0 for what is built in. */
  readonly line: number;
}

/** The body of `GET /api/specification/promises`, which only Admins may ask for. */
export interface PromisesView {
  readonly promises: readonly CheckedPromise[];
}

export interface PromiseRow {
  readonly line: number;
  /** `be`, or operations and actions. */
  readonly never: readonly string[];
  /** Their labels. */
  readonly entities: readonly string[];
  readonly fields: readonly string[];
  readonly where: string;
}

export interface CheckedPromise extends PromiseRow {
  /** While it is `checking`, ask again. It is `unchecked` if the checker could not run. */
  readonly result: "proven" | "broken" | "unknown" | "checking" | "unchecked";
  /** What `check` says of it. */
  readonly reasons: readonly string[];
  /** For a broken `be` row: the Markdown of an `## Examples` section. */
  readonly scenario?: string;
}
