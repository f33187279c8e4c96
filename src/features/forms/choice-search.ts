import { titleOf } from "../../engine/read/projection.ts";
import { allOf, anyOf, call, compare, fieldOf, literal, not, thisRecord, variable } from "../../expr/build.ts";
import { fold } from "../../expr/text.ts";
import type { Expr } from "../../expr/tree.ts";
import { integerType, textType } from "../../expr/type.ts";
import { hasTrait } from "../../expr/value-types.ts";
import type { Entity } from "../../model/entity.ts";
import { memoize } from "../../model/lookup.ts";
import type { Model } from "../../model/model.ts";
import { hasFoldedColumn } from "../../sql/names.ts";
import { collationOf } from "../../sql/order-column.ts";
import { sortKeysOf } from "../../sql/schema/indexes.ts";

/** How a picker finds an entity's records. Each expression is on `this`, and is run with the caller's rights. */
export interface ChoiceSearch {
  /** What names a record that has no text for a title, and so is in no index. */
  readonly texts: readonly Expr[];
  /** Its title's sort key is from `FIRST_KEY` up to `END_KEY`. Absent where no index has those keys. */
  readonly inKeyRange?: Expr;
  /** `TYPED` is the whole of its title, its serial or a unique text. A title must be `inKeyRange` too, if only that has an index. */
  readonly isNamed: Expr;
  /** Indexes find the records for which `isNamed` holds. */
  readonly areNamesIndexed: boolean;
  /** `NUMBER` is its id. */
  readonly hasNumber: Expr;
  /** The same, for one that has no title and goes by that number. */
  readonly goesByNumber: Expr;
}

/** Folded. */
export const TYPED = "$typed";
export const NUMBER = "$number";
export const FIRST_KEY = "$firstKey";
export const END_KEY = "$endKey";

function asText(value: Expr | undefined): Expr[] {
  if (value?.type.kind === "text") return [value];
  return value && hasTrait(value.type, "searchable") ? [call(textType, "toText", value)] : [];
}

const searchesOf = memoize(
  (model: Model) => new Map([...model.entities.values()].map((entity) => [entity, searchOf(model, entity)])),
);

export const choiceSearchOf = (model: Model, entity: Entity): ChoiceSearch =>
  searchesOf(model).get(entity) ?? searchOf(model, entity);

function searchOf(model: Model, entity: Entity): ChoiceSearch {
  const record = thisRecord(entity.name);
  const fields = [...entity.fields.values()].filter(({ hidden }) => !hidden);
  const title = asText(titleOf(model, record));
  const values = fields
    .filter(({ origin, type }) => origin.kind === "input" && type.kind !== "text")
    .flatMap((field) => {
      // A number is shown with its label, as in "Quantity 4".
      const label = field.type.kind === "number" ? [literal(textType, field.label)] : [];
      return [...label, ...asText(titleOf(model, fieldOf(record, field)))];
    });
  const textTitle = fields.find(({ name, type }) => name === entity.titleField && type.kind === "text");
  const keys = fields.filter(
    ({ type, unique, origin }) => type.kind === "text" && (unique || origin.kind === "serial"),
  );
  const isTyped = (text: Expr): Expr => compare(call(textType, "fold", text), "=", variable(textType, TYPED));
  const hasText = (text: Expr): Expr => compare(call(integerType, "length", text), ">", literal(integerType, 0n));
  const hasNumber = compare(call(integerType, "idOf", record), "=", variable(integerType, NUMBER));
  const inKeyRange =
    textTitle && sortKeysOf(model, entity).includes(textTitle)
      ? keyRangeOf(model, fieldOf(record, textTitle))
      : undefined;
  const titleLookUp = inKeyRange && textTitle && !hasFoldedColumn(textTitle) ? [inKeyRange] : [];
  const isTitleIndexed = textTitle !== undefined && (hasFoldedColumn(textTitle) || inKeyRange !== undefined);
  return {
    inKeyRange,
    texts: textTitle ? [] : [...title, ...values],
    isNamed: anyOf([
      ...title.map((text) => allOf([...titleLookUp, isTyped(text)])),
      ...keys.map((field) => isTyped(fieldOf(record, field))),
    ]),
    areNamesIndexed: isTitleIndexed && keys.every(hasFoldedColumn),
    hasNumber,
    goesByNumber: allOf([hasNumber, ...title.map((text) => not(hasText(text)))]),
  };
}

function keyRangeOf(model: Model, text: Expr): Expr {
  const key = call(textType, "collate", text, literal(textType, collationOf(model)));
  return allOf([compare(key, ">=", variable(textType, FIRST_KEY)), compare(key, "<", variable(textType, END_KEY))]);
}

/** The id in `#12`, `12` or `Order line 12`. Only the first is `marked` as nothing else. */
export function numberIn(typed: string, label: string): { id: bigint; marked: boolean } | undefined {
  const rest = typed.startsWith(fold(label)) ? typed.slice(fold(label).length) : typed;
  const [, mark, digits] = /^ ?(#?)([1-9]\d{0,14})$/.exec(rest) ?? [];
  return digits === undefined ? undefined : { id: BigInt(digits), marked: mark === "#" };
}
