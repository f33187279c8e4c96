import type { OwnFunction } from "../expr/own-function.ts";
import type { Expr, Span } from "../expr/tree.ts";
import type { Member } from "../expr/type.ts";
import type { Duration } from "../expr/value.ts";
import type { Call } from "./call.ts";
import type { Components } from "./component.ts";
import type { Entity } from "./entity.ts";
import type { ErrorCode, Refusal } from "./errors.ts";
import type { Examples } from "./examples.ts";
import type { Languages, Phrase } from "./language.ts";
import type { Look } from "./look.ts";
import type { Invariant, NeverPromise, Role } from "./permissions.ts";
import type { Panel } from "./screen.ts";

/** A compiled specification: read-only data in which every name is resolved and every expression is well typed. */
export interface Model {
  /** The Markdown that every span points into. */
  readonly source: string;
  readonly name: string;
  /** Markdown; `""` while section 1 is open. */
  readonly purpose: string;
  /** The numbers of the open sections, ascending. */
  readonly open: readonly number[];
  /** In the document's order, with `User` always among them. */
  readonly entities: ReadonlyMap<string, Entity>;
  /** Holds the rows of `### The application`, so that they are planned and taken like any others. */
  readonly application: Entity;
  /** With `Anyone`, `Member` and `Admin`. */
  readonly roles: ReadonlyMap<string, Role>;
  /** The `Never` rows about what callers do. */
  readonly promises: readonly NeverPromise[];
  /** The `Never` rows that say `be`. */
  readonly invariants: readonly Invariant[];
  /** The rows of section 2, or the default screens while it is open. */
  readonly panels: readonly Panel[];
  readonly calls: ReadonlyMap<string, Call>;
  /** The rows of section 8. */
  readonly errors: ReadonlyMap<string, ErrorCode>;
  /** Built-in codes that section 8 rewords. Where Ninefold raises one itself, no record is in scope. */
  readonly reworded: ReadonlyMap<string, Refusal>;
  /** With the built-in ones. */
  readonly constants: ReadonlyMap<string, Constant>;
  /** For editors and warnings. Each use holds what it needs, so these are no part of the program. */
  readonly functions: ReadonlyMap<string, FunctionRow>;
  readonly options: Options;
  readonly look: Look;
  readonly languages: Languages;
  /** All that can be translated, in the document's order. None without `LANGUAGES`. */
  readonly phrases: readonly Phrase[];
  /** The code of `component` rows and of `Control` cells. */
  readonly components: Components;
  readonly examples: Examples;
}

export interface Constant {
  readonly name: string;
  /** A `literal`, or a `setting` for `env` and `secret`, or a formula over `env` settings. */
  readonly value: Expr;
  /** The text after `env or`. */
  readonly fallback?: string;
  /** Ninefold itself reads it. */
  readonly builtIn: boolean;
  readonly line: number;
}

/** A row of section 9 that has parameters. */
export interface FunctionRow {
  readonly name: string;
  readonly parameters: readonly Member[];
  /** Its `Name` and its `Value`, as written. */
  readonly signature: string;
  readonly text: string;
  /** Absent for a named expression. */
  readonly own?: OwnFunction;
  /** Of its `Value`. */
  readonly span: Span;
  readonly line: number;
}

/** The built-in constants. */
export interface Options {
  readonly timeZone: string;
  readonly locale: string;
  /** Monday is 1. */
  readonly weekStarts: number;
  readonly currency: string;
  readonly signUpRole?: string;
  readonly signInLasts: Duration;
  readonly maxPage: number;
  readonly maxUploadBytes: number;
  readonly maxTouched: number;
  readonly requestsPerMinute: number;
}
