import type { TextFormat } from "../expr/text-format.ts";
import type { Expr } from "../expr/tree.ts";
import type { FileFormat, NumberDisplay, Type } from "../expr/type.ts";
import type { Duration } from "../expr/value.ts";
import type { Colour } from "./colour.ts";
import type { Template } from "./template.ts";

export interface Field {
  readonly name: string;
  readonly label: string;
  readonly type: Type;
  /** Refines a text or file type. Computed text without a named type is `long text`. */
  readonly format?: TextFormat | FileFormat;
  /** How a number is shown to people. It changes no value. */
  readonly display?: NumberDisplay;
  readonly origin: Origin;
  /** Already of the field's type. */
  readonly default?: Expr;
  readonly required: boolean;
  readonly unique: boolean;
  readonly fixed: boolean;
  readonly hidden: boolean;
  /** Declared `system`. */
  readonly system: boolean;
  readonly parent: boolean;
  readonly clearOnDelete: boolean;
  /** A reference's condition, over the variables `TARGET` and `this`. */
  readonly limit?: Expr;
  readonly was: readonly string[];
  /** Old name to new, for renamed choices. */
  readonly renamedChoices: ReadonlyMap<string, string>;
  /** Of the choices or states that declare one. */
  readonly colours?: ReadonlyMap<string, Colour>;
  /** By name. Only a relabelled Model has them: elsewhere they follow from the names. */
  readonly choiceLabels?: ReadonlyMap<string, string>;
  readonly group?: string;
  /** The path of the component that takes the place of its input. */
  readonly control?: string;
  readonly shownWhen?: Expr;
  /** The row's `Notes`. */
  readonly notes: string;
  readonly line: number;
}

/** Where a field's value comes from. */
export type Origin =
  /**
   * Callers, defaults and effects: every ordinary field, and `name`, `email`, `roles` and `active` of `User`.
   * An `editable` serial is one too, which has its `serial` to fall back on.
   */
  | { readonly kind: "input"; readonly serial?: Serial }
  /** Ninefold itself: `id`, `version`, `created_at`, `created_by`, `updated_at`, `state` and `state_since`. */
  | { readonly kind: "builtIn" }
  | Serial
  | Link
  /** `expr` is already of the field's type, inside `fit` where that is a named number type. */
  | { readonly kind: "computed"; readonly expr: Expr }
  /** The records of `entity` whose `field` points here. That field is a reference or a `many`. */
  | { readonly kind: "via"; readonly entity: string; readonly field: string };

/** A secret address, made with the record and replaced by `renew`. */
export interface Link {
  readonly kind: "link";
  /** From when it was made. */
  readonly lasts?: Duration;
  readonly givenToCreator: boolean;
}

export const isLink = ({ origin }: Field): boolean => origin.kind === "link";

/** Given at creation, or by the action `on`. The holes are text. */
export interface Serial {
  readonly kind: "serial";
  readonly prefix: Template;
  readonly digits: number;
  readonly suffix: Template;
  readonly on?: string;
}

/** How the field is numbered, whether or not callers may give it a value of their own. */
export function serialOf({ origin }: Field): Serial | undefined {
  if (origin.kind === "input") return origin.serial;
  return origin.kind === "serial" ? origin : undefined;
}

/** Whether the action numbers the field, or with no action whether creation does. */
export function isNumberedOn(field: Field, action: string | undefined): boolean {
  const serial = serialOf(field);
  return serial !== undefined && serial.on === action;
}

/** Whether a new record gets a value for it when the caller gives none. */
export const fillsItself = (field: Field): boolean => field.default !== undefined || isNumberedOn(field, undefined);
