import type { Meta } from "../../engine/storage/meta.ts";
import { isEmpty, type Value } from "../../expr/value.ts";
import { valueInMessage } from "../../expr/value-types.ts";
import { DEFAULT_CURRENCY } from "../../model/currency.ts";
import { type FieldShape, storedShape } from "../setup/shape.ts";
import type { Migration } from "./migration.ts";
import type { FieldMove } from "./moves.ts";
import { type Finding, Tally } from "./plan.ts";
import { fieldName } from "./steps.ts";

/** Counts the stored values that a constant gives another meaning. Call it before converting. */
export async function countReinterpreted(migration: Migration, before: Meta): Promise<void> {
  const { plan, model } = migration;
  const { currency, timeZone } = model.options;
  const source = before.get("source") ?? "";
  const {
    currency: formerCurrency = constantIn(source, "CURRENCY", DEFAULT_CURRENCY) ?? currency,
    timeZone: formerZone = constantIn(source, "TIME_ZONE", "UTC") ?? timeZone,
  } = storedShape(before);

  if (formerCurrency !== currency) {
    plan.steps.push(`Change the currency from ${formerCurrency} to ${currency}.`);
    await countChanges(migration, plan.losses, {
      concerns: ({ type }) => type.kind === "number" && type.style === "money",
      change({ type }, value) {
        const amount = valueInMessage(type, value, timeZone);
        return value === 0n ? undefined : { before: `${amount} ${formerCurrency}`, after: `${amount} ${currency}` };
      },
      predicate: `holds amounts in ${formerCurrency}, which would count as ${currency} with no exchange rate`,
    });
  }
  if (formerZone !== timeZone) {
    await countChanges(migration, plan.warnings, {
      concerns: ({ type, origin }) => type.kind === "datetime" && origin === "input",
      change({ type }, value) {
        const [before, after] = [valueInMessage(type, value, formerZone), valueInMessage(type, value, timeZone)];
        return before === after ? undefined : { before, after };
      },
      predicate: `keeps its moments, which read differently in ${timeZone} than in ${formerZone}`,
    });
  }
}

/** Older shapes lack these constants, and their source may not compile. Nothing unless the value is quoted. */
function constantIn(source: string, name: string, fallback: string): string | undefined {
  const shown = source.replace(/<!--.*?-->/gs, "");
  const row = shown.split("\n").find((line) => line.split("|").some((cell) => cell.replace(/[`*\s]/g, "") === name));
  return row === undefined ? fallback : /["“]([\w/+-]+)["”]/.exec(row)?.[1];
}

interface Reinterpretation {
  concerns(field: FieldShape): boolean;
  change(field: FieldShape, value: Value): { before: string; after: string } | undefined;
  readonly predicate: string;
}

async function countChanges(migration: Migration, findings: Finding[], how: Reinterpretation): Promise<void> {
  const formerPlaces = ({ shape, sources }: FieldMove): FieldShape[] =>
    how.concerns(shape) ? sources.map(({ place }) => place).filter(how.concerns) : [];
  for (const owner of migration.continued) {
    for (const move of owner.fields) {
      for (const place of formerPlaces(move)) {
        const tally = new Tally();
        for await (const rows of migration.table(owner.entity.name).batches([place])) {
          for (const { id, values } of rows) {
            const [value = null] = values;
            const change = isEmpty(value) ? undefined : how.change(place, value);
            if (change) tally.add(id, () => change);
          }
        }
        const message = `${fieldName(owner, move.field)} ${how.predicate}`;
        tally.report(findings, { entity: owner.entity.name, field: move.field.name, message });
      }
    }
  }
}
