import type { Context } from "../../engine/context/context.ts";
import { yieldIfDue } from "../../engine/scheduling/time-slice.ts";
import { compute } from "../../engine/storage/compute.ts";
import { NO_VARIABLES } from "../../engine/storage/plans.ts";
import { allOf, compare, fieldOf, literal, thisRecord } from "../../expr/build.ts";
import { itemsIn } from "../../expr/cell-words.ts";
import { storedList } from "../../expr/order.ts";
import type { Expr } from "../../expr/tree.ts";
import { entityOf, textType } from "../../expr/type.ts";
import { InvalidValue, unlessInvalid, type Value } from "../../expr/value.ts";
import { valueFromInput } from "../../expr/value-types.ts";
import { msg } from "../../messages/message.ts";
import type { Entity } from "../../model/entity.ts";
import type { Field } from "../../model/field.ts";
import { entityNamed, fieldNamed } from "../../model/lookup.ts";
import type { Model } from "../../model/model.ts";
import { anyRecordWhere } from "../../plan/finders.ts";
import { namingFields } from "./columns.ts";
import { findByKey, type Match } from "./finder.ts";
import { type Cell, cellText, isBlank, SheetError } from "./formats/grid.ts";
import { Ambiguous } from "./input/faults.ts";
import type { MatchedColumn, RowReader, Submission } from "./row-reader.ts";

interface Candidate {
  readonly id: number;
  readonly key: Field;
}

type Admits = (id: number, key: Field) => Promise<boolean>;

const MOST_REMEMBERED = 50_000;
const NAMES_PER_QUERY = 2_000;

export const isId = (name: string): boolean => /^[1-9]\d{0,14}$/.test(name);

export function linkColumns(model: Model, rowReader: RowReader): LinkColumn[] {
  const { matched, createsMissing } = rowReader;
  return matched
    .filter(({ target }) => entityOf(target.field.type) !== undefined)
    .map((column) => new LinkColumn(model, rowReader, column, createsMissing.includes(column.target.field)));
}

/** A column of references, whose cells name records by id, by a unique field or by title. */
export class LinkColumn {
  readonly column: MatchedColumn;
  readonly field: Field;
  /** It points to the entity that is being imported, and so may point to a later row. */
  readonly isOwnKind: boolean;
  /** Whether a whole number in it is an id, whatever else it could be. */
  readonly takesNumbersForIds: boolean;
  readonly target: Entity;
  /** The field in which a name that fits no record could make a new one. */
  readonly creationKey: Field | undefined;
  readonly #rowReader: RowReader;
  readonly createsMissing: boolean;
  readonly #keys: readonly Field[];
  readonly #found = new Map<string, readonly Candidate[]>();
  readonly #holdsNumbers = new Map<Field, boolean>();
  /** What the column's first whole number turned out to be. */
  #numbersAre: Field | undefined;
  #targetIsEmpty: boolean | undefined;

  constructor(model: Model, rowReader: RowReader, column: MatchedColumn, createsMissing: boolean) {
    const { field, key } = column.target;
    this.column = column;
    this.field = field;
    this.#rowReader = rowReader;
    this.target = entityNamed(model, entityOf(field.type));
    this.#keys = key ? [key] : [fieldNamed(this.target, "id"), ...namingFields(this.target)];
    this.isOwnKind = this.target === rowReader.entity;
    const isMachineMade = rowReader.isExport || rowReader.table.format === "json";
    this.takesNumbersForIds = key ? key.name === "id" : isMachineMade || (this.isOwnKind && !!rowReader.columnOf("id"));
    this.creationKey = rowReader.targets.creationKey(column.target);
    this.createsMissing = createsMissing;
  }

  /** What the row's cell says, an item at a time. */
  namesIn({ cells }: Pick<Submission, "cells">): string[] {
    const cell: Cell | undefined = cells[this.column.index];
    if (isBlank(cell) || cell instanceof SheetError) return [];
    if (Array.isArray(cell) && this.field.type.kind === "list") return cell.map(cellText);
    return this.field.type.kind === "list" ? itemsIn(cellText(cell)) : [cellText(cell)];
  }

  namesInAll(submissions: readonly Submission[]): string[] {
    return submissions.flatMap((submission) => this.namesIn(submission));
  }

  /** A whole number could be meant as an id, and is a name only if the column says so. */
  #couldBeCreated(name: string): boolean {
    return this.creationKey !== undefined && !this.#found.has(name) && (!isId(name) || !!this.column.target.key);
  }

  isToBeCreated(name: string): boolean {
    return this.createsMissing && this.#couldBeCreated(name);
  }

  /** Gives each row its value or a fault, unless it names a record that is to be created. */
  async link(context: Context, submissions: readonly Submission[]): Promise<void> {
    await this.lookUp(context, this.namesInAll(submissions));
    for (const submission of submissions) {
      const names = this.namesIn(submission);
      if (names.length === 0 || (this.createsMissing && names.some((name) => this.isToBeCreated(name)))) continue;
      this.#rowReader.attempt(submission, this.field, () => this.valueOf(names));
    }
  }

  /** Prepares `valueOf` for these names, until the next call. A record counts only if it `mayBeFound` by that key. */
  async lookUp(context: Context, names: readonly string[], mayBeFound?: Admits): Promise<void> {
    if (this.#found.size > MOST_REMEMBERED) this.#found.clear();
    const missing = [...new Set(names)].filter((name) => !this.#found.has(name));
    for (let start = 0; start < missing.length; start += NAMES_PER_QUERY) {
      await yieldIfDue();
      await this.#find(context, missing.slice(start, start + NAMES_PER_QUERY), mayBeFound);
    }
    if (this.isOwnKind || missing.length === 0 || this.#found.size > 0) return;
    const anyTarget = anyRecordWhere(this.target.name, allOf([]));
    this.#targetIsEmpty ??= (await compute(context, anyTarget, NO_VARIABLES, "caller")) !== true;
  }

  async #find(context: Context, names: readonly string[], mayBeFound: Admits | undefined): Promise<void> {
    for (const key of this.#keys) {
      const values = await this.#asValuesOf(context, key, names);
      const matchesOf = await findByKey(context, this.target, key, [...values.values()]);
      for (const [name, value] of values) {
        const matches: Match[] = [];
        for (const match of matchesOf(value)) if (!mayBeFound || (await mayBeFound(match.id, key))) matches.push(match);
        const best = matches.some(({ exact }) => exact) ? matches.filter(({ exact }) => exact) : matches;
        if (best.length > 0)
          this.#found.set(name, [...(this.#found.get(name) ?? []), ...best.map(({ id }) => ({ id, key }))]);
      }
    }
  }

  /** Rows that have been imported since may fit a name as well. */
  forget(): void {
    this.#found.clear();
    this.#holdsNumbers.clear();
  }

  /** Whether each name fits exactly one record. */
  knows(names: readonly string[]): boolean {
    return names.every((name) => new Set(this.#found.get(name)?.map(({ id }) => id)).size === 1);
  }

  /** Throws `InvalidValue` unless each name fits exactly one record. `known` has the last word on a name. */
  valueOf(names: readonly string[], known?: (name: string) => number | undefined): Value {
    const { type } = this.field;
    const ids = names.map((name) => known?.(name) ?? this.#idOf(name));
    return type.kind === "list" ? storedList(type.item, ids) : (ids[0] ?? null);
  }

  #idOf(name: string): number {
    const candidates = this.#found.get(name) ?? [];
    const [first] = candidates;
    const entity = this.target;
    if (first === undefined) {
      const reason = msg(this.#targetIsEmpty ? "cell.noTargets" : "value.target", { entity });
      const remedy = { option: "createMissing", values: [this.field.name] } as const;
      throw this.#couldBeCreated(name) ? new Ambiguous(reason, remedy) : new InvalidValue(reason);
    }
    const rival = candidates.find(({ id }) => id !== first.id);
    if (rival?.key === first.key) throw new InvalidValue(msg("cell.severalTargets", { entity, key: first.key }));
    if (rival) throw this.#eitherOf(first.key, rival.key);
    if (candidates.length === 1 && isId(name)) {
      this.#numbersAre ??= first.key;
      if (this.#numbersAre !== first.key) throw this.#eitherOf(this.#numbersAre, first.key);
    }
    return first.id;
  }

  #eitherOf(one: Field, other: Field): Ambiguous {
    const values = [one, other].map(({ name }) => `${this.field.name}.${name}`);
    const either = msg("cell.eitherKey", { entity: this.target, one: one.name, other: other.name });
    return new Ambiguous(either, { option: "mapping", values });
  }

  /** Those names that the key could hold, with the values that they would be. */
  async #asValuesOf(context: Context, key: Field, names: readonly string[]): Promise<Map<string, Value>> {
    if (key.name === "id") return new Map(names.filter(isId).map((name) => [name, BigInt(name)]));
    const takesNumbers = !this.takesNumbersForIds && names.some(isId) && (await this.#mayHoldNumbers(context, key));
    const values = new Map<string, Value>();
    for (const name of takesNumbers ? names : names.filter((name) => !isId(name))) {
      const value = unlessInvalid(() => valueFromInput(key.type, name, context.app.model.options.timeZone));
      if (value !== undefined) values.set(name, value);
    }
    return values;
  }

  /** Asking once spares a column of ids a search through all titles for each batch of rows. */
  async #mayHoldNumbers(context: Context, key: Field): Promise<boolean> {
    if (key.type.kind !== "text" || this.isOwnKind) return true;
    const holds =
      this.#holdsNumbers.get(key) ??
      (await compute(context, someStartsWithDigit(this.target, key), NO_VARIABLES, "caller")) === true;
    this.#holdsNumbers.set(key, holds);
    return holds;
  }
}

function someStartsWithDigit(entity: Entity, key: Field): Expr {
  const text = fieldOf(thisRecord(entity.name), key);
  const bounds = [compare(text, ">=", literal(textType, "1")), compare(text, "<", literal(textType, ":"))];
  return anyRecordWhere(entity.name, allOf(bounds));
}
