import { storedList } from "../../expr/order.ts";
import { itemType } from "../../expr/type.ts";
import { emptyValue, isEmpty, itemsOf, sameValue, type Value } from "../../expr/value.ts";
import { valueInMessage } from "../../expr/value-types.ts";
import { shownText } from "../../features/import/formats/grid.ts";
import { entityNamed } from "../../model/lookup.ts";
import { typeName } from "../setup/shape.ts";
import { type Converted, convert } from "./conversion.ts";
import type { Migration } from "./migration.ts";
import type { EntityMove, FieldMove } from "./moves.ts";
import { Tallies, Tally } from "./plan.ts";
import { likelySuccessor } from "./renames.ts";
import { addedChoices, choiceName, fieldName } from "./steps.ts";
import { dropInvalidTargets } from "./targets.ts";
import { readerFor } from "./written-text.ts";

/** Carries each value over to a field of another type or with other choices, and counts those that do not fit. */
export async function convertValues(migration: Migration): Promise<void> {
  for (const owner of migration.continued) {
    for (const move of owner.fields) if (move.converts) await convertField(migration, owner, move);
  }
}

async function convertField(migration: Migration, owner: EntityMove, move: FieldMove): Promise<void> {
  const { field, shape, sources, reuses } = move;
  const table = migration.table(owner.entity.name);
  for (const source of sources) migration.readers.set(source, await readerFor(migration, owner.entity, source, field));
  const rewriting = migration.rewriting(owner, [shape]);
  const unfit = new Tally();
  const unfitByChoice = new Tallies();
  const blanks = new Tally();
  let sample: Value | undefined;
  let holdsNo = false;
  for await (const rows of table.batches(sources.map(({ place }) => place))) {
    const results = rows.map((row) => ({ row, ...merged(migration, move, row.values) }));
    const values = new Map(results.map(({ row, value }) => [row.id, value]));
    const invalid = await dropInvalidTargets(migration.connection, field, values);
    for (const { row, value, exact } of results) {
      const gone = goneChoices(move, row.values);
      const change = () => ({
        before: sources.map(({ stored }, index) => migration.shown(stored, row.values[index])).join(" and "),
        after: migration.shown(field, values.get(row.id)),
      });
      for (const choice of gone) unfitByChoice.add(choice, row.id, shape.origin === "builtIn" ? undefined : change);
      if (gone.length === 0 && (!exact || invalid.has(row.id))) {
        unfit.add(row.id, change);
        sample ??= row.values[0];
      }
      if (value === false && row.values.every(isEmpty)) blanks.add(row.id, change);
      else holdsNo ||= value === false && exact;
      if (reuses ? isStoredAlike(move, row.values[0] ?? null, value) : isEmpty(value)) values.delete(row.id);
    }
    await rewriting(rows.length, values.size);
    await table.write(shape, values);
  }
  const about = { entity: owner.entity.name, field: field.name };
  unfit.report(migration.plan.losses, {
    ...about,
    message: unfitMessage(owner, move),
    hint: unfitHint(migration, move, sample),
  });
  // Beside a real "no", a blank said something else.
  blanks.report(holdsNo ? migration.plan.losses : migration.plan.warnings, {
    ...about,
    message: `${fieldName(owner, field)} is now a boolean, so where it is empty it becomes false`,
    hint: holdsNo ? "To keep the two apart, make it `one of yes, no`." : undefined,
  });
  for (const [choice, tally] of unfitByChoice) reportGoneChoice(migration, owner, move, choice, tally);
}

/** Of several sources, lists are joined, and otherwise the first with a value wins. */
function merged({ model, readers }: Migration, { field, sources }: FieldMove, stored: readonly Value[]): Converted {
  const parts = sources.map((source, index) =>
    convert(source, field, stored[index] ?? null, model.options.timeZone, readers.get(source)),
  );
  const values = parts.map(({ value }) => value).filter((value) => !isEmpty(value));
  const exact = parts.every((part) => part.exact);
  if (field.type.kind === "list") return { value: storedList(field.type.item, values.flatMap(itemsOf)), exact };
  const value = values[0] ?? (field.type.kind === "boolean" ? false : emptyValue(field.type));
  return { value, exact: exact && values.every((other) => sameValue(other, value)) };
}

/** Equal units at another scale are another number. */
const isStoredAlike = ({ sources, shape }: FieldMove, before: Value, after: Value): boolean =>
  sameValue(before, after) &&
  (after === null || sources.every(({ stored }) => typeName(stored) === typeName(shape) && !stored.wide));

function goneChoices({ field, sources }: FieldMove, stored: readonly Value[]): string[] {
  if (itemType(field.type).kind !== "choice") return [];
  return sources.flatMap((source, index) => {
    if (itemType(source.stored.type).kind !== "choice") return [];
    const held = itemsOf(stored[index] ?? null).map(String);
    return held.filter((name) => !source.choices.has(name) && !field.renamedChoices.has(name));
  });
}

function unfitMessage(owner: EntityMove, move: FieldMove): string {
  const name = fieldName(owner, move.field);
  const formerNames = move.sources.map(({ stored }) => stored.name).join(" and ");
  const type = `\`${typeName(move.shape)}\``;
  return move.sources.length > 1
    ? `${formerNames} merge into ${name}, but their values differ or do not fit ${type}`
    : `${name} has values that do not fit ${type}, and would be rounded, cut or emptied`;
}

function unfitHint({ model }: Migration, { field, sources }: FieldMove, sample: Value | undefined): string | undefined {
  const [source, other] = sources;
  if (source === undefined || other !== undefined || sample === undefined) return undefined;
  const { name, type } = source.stored;
  if (itemType(type).kind === "file") return undefined;
  const first = `The first is “${shownText(valueInMessage(type, sample, model.options.timeZone))}”.`;
  const target =
    field.type.kind === "record" && type.kind === "text" ? entityNamed(model, field.type.entity) : undefined;
  if (target?.titleField === undefined) return first;
  const lookUp = `first(r for r in ${target.name} where r.${target.titleField} = ${name} order by r.id)`;
  return `${first} To link by ${target.titleField}, keep the text for now, and add a reference with the default \`${lookUp}\`.`;
}

/** No record can be without a state, so there is nothing that giving it up could mean. */
function reportGoneChoice({ plan }: Migration, owner: EntityMove, move: FieldMove, choice: string, tally: Tally): void {
  const isState = move.shape.origin === "builtIn";
  const successor = likelySuccessor(choice, addedChoices(move)) ?? (isState ? move.shape.choices[0]?.name : undefined);
  tally.report(isState ? plan.obstacles : plan.losses, {
    entity: owner.entity.name,
    field: move.field.name,
    message: `The ${choiceName(owner, move, choice)} is gone, but is still in use`,
    hint: successor && `To keep them, say what it becomes, as in \`${successor} (was ${choice})\`.`,
  });
}
