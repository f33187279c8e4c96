import type { Page } from "../../authoring/page.ts";
import { type Span, USER } from "../../expr/tree.ts";
import { itemType } from "../../expr/type.ts";
import type { Entity } from "../../model/entity.ts";
import { isBuiltInCode } from "../../model/errors.ts";
import type { Field } from "../../model/field.ts";
import type { Model } from "../../model/model.ts";
import { ADMIN, isImplicitRole } from "../../model/permissions.ts";
import { WRITE_ACTIONS } from "../../model/workflow.ts";

/** A name that a specification has, and where it says so. */
export interface Declaration {
  readonly kind: "entity" | "field" | "state" | "choice" | "role" | "action" | "constant" | "call" | "error";
  readonly name: string;
  /** What it belongs to: a field, state or action to an entity, and a choice to a field too. */
  readonly entity?: string;
  readonly field?: string;
  /** Its former names. Absent where stored data does not depend on the name. */
  readonly was?: readonly string[];
  readonly builtIn: boolean;
  /** Each row that names a state or an action declares it. */
  readonly lines: readonly number[];
}

export function declarationsOf(model: Model): Declaration[] {
  const own = (kind: Declaration["kind"], name: string, line: number, builtIn = false): Declaration => ({
    kind,
    name,
    builtIn,
    lines: [line],
  });
  return [
    ...[...model.entities.values()].flatMap((entity) => [
      { ...own("entity", entity.name, entity.line, entity.name === USER), was: entity.was },
      ...membersOf(entity),
    ]),
    ...membersOf(model.application).filter(({ kind }) => kind === "action"),
    ...[...model.roles.values()].map(({ name, line, was }) => ({
      ...own("role", name, line, name === ADMIN || isImplicitRole(name)),
      was,
    })),
    ...[...model.constants.values()].map(({ name, line, builtIn }) => own("constant", name, line, builtIn)),
    ...[...model.calls.values()].map(({ name, line }) => own("call", name, line)),
    ...[...model.errors.values()].map(({ code, line }) => own("error", code, line, isBuiltInCode(code))),
  ];
}

function membersOf({ name: entity, fields, states, transitions }: Entity): Declaration[] {
  const lines = transitions.map(({ line }) => line);
  return [
    ...[...fields.values()].flatMap((field): Declaration[] => {
      const { name, line, origin } = field;
      const was = origin.kind === "via" ? undefined : field.was;
      return [{ kind: "field", name, entity, was, builtIn: line === 0, lines: [line] }, ...choicesOf(entity, field)];
    }),
    ...states.map(({ name, was }): Declaration => ({ kind: "state", name, entity, was, builtIn: false, lines })),
    ...[...new Set(transitions.map(({ action }) => action))].map(
      (name): Declaration => ({
        kind: "action",
        name,
        entity,
        builtIn: WRITE_ACTIONS.includes(name),
        lines: transitions.filter(({ action }) => action === name).map(({ line }) => line),
      }),
    ),
  ];
}

function choicesOf(entity: string, { name: field, type, line, renamedChoices }: Field): Declaration[] {
  const item = itemType(type);
  if (item.kind !== "choice" || line === 0) return [];
  return item.options.map((name) => {
    const was = [...renamedChoices].flatMap(([former, current]) => (current === name ? [former] : []));
    return { kind: "choice", name, entity, field, was, builtIn: false, lines: [line] };
  });
}

/** Two of these cannot have one name. */
export const areSiblings = (one: Declaration, other: Declaration): boolean =>
  one.kind === other.kind && one.entity === other.entity && one.field === other.field;

/** The columns that declare each kind. The others have a heading. */
const COLUMNS: Partial<Record<Declaration["kind"], readonly string[]>> = {
  field: ["field"],
  choice: ["type"],
  state: ["from", "to"],
  action: ["action"],
  role: ["role"],
  constant: ["name"],
  error: ["code"],
};

/** Where it is declared. None for what is built in, or for a choice that a formula takes from another field. */
export function declaring(page: Page, { kind, name, lines }: Declaration): Span[] {
  const places = lines
    .filter((line) => line > 0)
    .flatMap((line) => COLUMNS[kind]?.flatMap((column) => page.cell(line, column) ?? []) ?? page.source.lineSpan(line));
  return places.flatMap((place) => {
    const declares = ({ start, end }: Span): boolean => {
      const before = page.source.text.slice(place.start, start);
      if (kind === "choice") {
        const isWhole = !before.endsWith('"') || page.source.text.charAt(end) === '"';
        return isWhole && CHOICES_BEFORE.test(before);
      }
      return !/\([^()]*$/.test(before);
    };
    return page.mentions(name, place).filter(declares).slice(0, 1);
  });
}

/** The list up to where a choice starts. */
const CHOICES_BEFORE = /^`?(?:one|some)\s+of\s(?:(?:"[^"]*"|\([^()]*\)|[^"()=])*,)?(?:\s|`|<br ?\/?>)*"?$/;
