import type { Caller } from "../../engine/context/caller.ts";
import { skeletonOf } from "../../expr/cell-words.ts";
import { closest } from "../../expr/suggest.ts";
import { entityOf } from "../../expr/type.ts";
import { hasTrait } from "../../expr/value-types.ts";
import { type Message, msg } from "../../messages/message.ts";
import { isGranted, mayKnow } from "../../model/access.ts";
import type { Entity } from "../../model/entity.ts";
import { type Field, fillsItself } from "../../model/field.ts";
import { append, entityNamed, fieldNamed } from "../../model/lookup.ts";
import type { Model } from "../../model/model.ts";
import { fieldLabelIn } from "../../model/translated-labels.ts";
import { isBlank, shownText } from "./formats/grid.ts";
import { type ImportFault, importFault, unreadable } from "./input/faults.ts";
import { type ImportOptions, LEAVE_OUT } from "./input/options.ts";
import { columnName, columnNamed, positionIn } from "./table/column-names.ts";
import type { Table } from "./table/table.ts";

/** Where a column's values can go. */
export interface Target {
  /** `owner`, or `owner.email` */
  readonly path: string;
  readonly field: Field;
  /** For a reference: the field of the other record that the cells hold. Without it, any that can name one. */
  readonly key?: Field;
}

export interface Column {
  readonly index: number;
  /** As `columnName` gives it. */
  readonly header: string;
  /** Absent for a column that is left out. */
  readonly target?: Target;
  /** Why it is left out, unless that was asked for. */
  readonly reason?: "derived" | "unknown" | "forbidden" | "repeated";
  /** What keeps the import from going ahead with it. */
  readonly fault?: ImportFault;
  /** It has no header, and its first rows have no values. */
  readonly mustBeBlank?: boolean;
}

/** Stands in a hint for the field that a person has to choose. */
export const ANY_FIELD = "FIELD";

export const canBeKey = ({ type, hidden }: Field): boolean => hasTrait(type, "identifying") && !hidden;

/** The fields besides `id` that can name a record: unique ones, serials and the title. */
export const namingFields = (entity: Entity): Field[] =>
  [...entity.fields.values()]
    .filter(({ name, unique, origin }) => unique || origin.kind === "serial" || name === entity.titleField)
    .filter(canBeKey);

/** The names by which one caller's file can mean the fields of one entity. */
export class Targets {
  readonly all: readonly Target[];
  readonly #model: Model;
  readonly #entity: Entity;
  readonly #caller: Caller;
  /** By skeleton, from the closest kind of match to the loosest. */
  readonly #spellings: readonly Map<string, Target[]>[];

  constructor(model: Model, entity: Entity, caller: Caller) {
    this.#model = model;
    this.#entity = entity;
    this.#caller = caller;
    const fields = [...entity.fields.values()].filter((field) => this.#isKnown(field));
    const plain = fields.map((field): Target => ({ path: field.name, field }));
    const keyed = fields.flatMap((field) => keyedTargets(model, field));
    const words = ({ name, label }: Entity | Field): string[] => [name, label];
    const joined = (one: Entity | Field, other: Field): string[] =>
      words(one).flatMap((first) => words(other).map((second) => first + second));
    this.all = [...plain, ...keyed];
    this.#spellings = [
      spelt(plain, ({ field }) => [field.name]),
      spelt(plain, ({ field }) => [field.label]),
      ...model.languages.map((language) => spelt(plain, ({ field }) => [fieldLabelIn(model, language, entity, field)])),
      spelt(keyed, ({ field, key }) => (key ? joined(field, key) : [])),
      spelt(plain, ({ field }) => joined(entity, field)),
    ];
  }

  /** Nothing if the header fits no field, or several equally well. */
  find(header: string): Target | undefined {
    const exact = this.all.find(({ path }) => path === header);
    const skeleton = skeletonOf(header);
    const fitting = this.#spellings.find((spellings) => spellings.has(skeleton))?.get(skeleton);
    return exact ?? (fitting?.length === 1 ? fitting[0] : undefined);
  }

  /** Whether its values can be stored. Where records are updated, a field that only they may change counts too. */
  isWritable(field: Field, updating: boolean): boolean {
    if (this.#caller.trusted) return !["computed", "via", "link"].includes(field.origin.kind);
    return this.#isGranted(field, "create") || (updating && this.#isGranted(field, "update"));
  }

  /** The field with which alone this caller can create a record for the reference, if there is one. */
  creationKey({ field, key: given }: Target): Field | undefined {
    const name = entityOf(field.type);
    if (name === undefined || name === this.#entity.name) return undefined;
    const other = entityNamed(this.#model, name);
    const key = given ?? other.fields.get(other.titleField ?? "");
    if (key?.origin.kind !== "input" || key.type.kind !== "text") return undefined;
    const isNeeded = (one: Field): boolean => one !== key && one.required && !one.system && !fillsItself(one);
    if ([...other.fields.values()].some((one) => one.origin.kind === "input" && isNeeded(one))) return undefined;
    const { trusted, roles } = this.#caller;
    return trusted || isGranted(other, roles, "create", key.name) ? key : undefined;
  }

  #isKnown(field: Field): boolean {
    if (this.#caller.trusted || field.name === "id" || field.name === "version") return true;
    return !field.hidden && mayKnow(this.#entity, this.#caller.roles, field.name);
  }

  #isGranted(field: Field, operation: "read" | "create" | "update"): boolean {
    return isGranted(this.#entity, this.#caller.roles, operation, field.name);
  }
}

function keyedTargets(model: Model, field: Field): Target[] {
  const name = entityOf(field.type);
  if (name === undefined) return [];
  const other = entityNamed(model, name);
  const keys = [fieldNamed(other, "id"), ...namingFields(other)];
  return keys.map((key) => ({ path: `${field.name}.${key.name}`, field, key }));
}

function spelt(targets: readonly Target[], spellings: (target: Target) => string[]): Map<string, Target[]> {
  const bySkeleton = new Map<string, Target[]>();
  for (const target of targets) {
    for (const skeleton of new Set(spellings(target).map(skeletonOf))) {
      if (skeleton !== "") append(bySkeleton, skeleton, target);
    }
  }
  return bySkeleton;
}

/** Whether the options name a column with this header. */
export const isMapped = ({ mapping }: ImportOptions, header: string): boolean =>
  [...(mapping?.keys() ?? [])].some((name) => positionIn(name) === undefined && columnNamed([header], name) === 0);

/** Gives each header its field, or the reason why it has none. */
export function matchColumns(
  entity: Entity,
  targets: Targets,
  { headers, opening }: Table,
  options: ImportOptions,
): Column[] {
  const given = givenTargets(headers, options);
  const updateBy = options.updateBy === undefined ? undefined : targets.find(options.updateBy)?.field;
  const taken = new Map<Field, string>();
  return headers.map((written, index): Column => {
    const header = columnName(headers, index);
    const column = { index, header };
    const refusing = (
      reason: Column["reason"],
      code: "UNKNOWN_FIELD" | "FORBIDDEN",
      message: Message,
      to: string[] = [],
    ) => {
      const values = [...to, LEAVE_OUT];
      return {
        ...column,
        reason,
        fault: importFault(code, message, { column: header, remedy: { option: "mapping", values } }),
      };
    };

    const name = given.get(index) ?? written;
    if (name === LEAVE_OUT || given.get(index) === "") return column;
    if (name === "") {
      if (opening.every(({ cells }) => isBlank(cells[index]))) return { ...column, mustBeBlank: true };
      return refusing("unknown", "UNKNOWN_FIELD", msg("import.unnamed"), [ANY_FIELD]);
    }
    const target = targets.find(name);
    if (target === undefined) {
      const open = targets.all.filter(({ field, key }) => !key && targets.isWritable(field, true));
      const likely = closest(
        name.replace(/[([].*/, " "),
        open.map(({ path }) => path),
      );
      return refusing("unknown", "UNKNOWN_FIELD", msg("write.unknownField", { entity, name: shownText(name) }), [
        likely ?? ANY_FIELD,
      ]);
    }
    const { field } = target;
    const earlier = taken.get(field);
    if (earlier !== undefined) {
      return refusing("repeated", "UNKNOWN_FIELD", msg("import.fieldTwice", { field, column: earlier }), [ANY_FIELD]);
    }
    if (field !== updateBy && !targets.isWritable(field, updateBy !== undefined)) {
      const isDerived =
        ["computed", "link"].includes(field.origin.kind) || (field.origin.kind === "builtIn" && field.name !== "state");
      if (isDerived) return { ...column, reason: "derived" };
      return refusing(
        "forbidden",
        "FORBIDDEN",
        msg(field.origin.kind === "via" ? "import.ownFile" : "import.notYours", { field }),
      );
    }
    taken.set(field, header);
    return { ...column, target };
  });
}

/** By position, what the options say that columns hold. */
function givenTargets(
  headers: readonly string[],
  { mapping = new Map(), columns }: ImportOptions,
): Map<number, string> {
  if (columns !== undefined && columns.length !== headers.length) {
    throw unreadable(msg("import.mappingLength", { columns: headers.length, given: columns.length }));
  }
  const given = new Map(columns?.entries());
  for (const [name, target] of mapping) {
    const index = columnNamed(headers, name);
    if (index === undefined) throw unreadable(msg("import.noColumn", { name: shownText(name) }));
    given.set(index, target);
  }
  return given;
}
