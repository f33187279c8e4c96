import { allOf } from "../../expr/build.ts";
import type { Name } from "../../expr/syntax/syntax.ts";
import type { Span } from "../../expr/tree.ts";
import type { Model } from "../../model/model.ts";
import type { Invariant, NeverPromise } from "../../model/permissions.ts";
import { type EntityOutline, entitiesIn } from "../checking/context.ts";
import { conditionIn, scopeFor } from "../checking/scopes.ts";
import { type EffectContext, findAction } from "../checking/signatures.ts";
import { PROMISES } from "../markdown/layouts.ts";
import type { Section } from "../markdown/section.ts";
import { type RowOf, rowsOf } from "../markdown/tables.ts";
import { quoted } from "../reading/wording.ts";
import { fieldsListed, isWhole, parseFieldList } from "./field-lists.ts";
import { operationsNamed } from "./grants.ts";

type Row = RowOf<typeof PROMISES>;

const BE = "be";

/** The table `Never | Entity | Fields | Where`. */
export function compilePromises(context: EffectContext, section: Section): Pick<Model, "promises" | "invariants"> {
  const promises: NeverPromise[] = [];
  const invariants: Invariant[] = [];
  for (const row of rowsOf(section.tables, PROMISES)) {
    const entities = entitiesIn(context, row.need("Entity"));
    const never = context.names(row.need("Never"), "an operation, an action or `be`");
    for (const entity of entities)
      context.diagnostics.spend(entity.fields.size + row.span.end - row.span.start, row.span);
    if (never.some(({ text }) => text === BE)) invariants.push(...compileInvariants(context, row, entities, never));
    else promises.push(compilePromise(context, row, entities, never));
  }
  return { promises, invariants };
}

function compileInvariants(
  context: EffectContext,
  row: Row,
  entities: readonly EntityOutline[],
  never: readonly Name[],
): Invariant[] {
  const refuse = (message: string, hint: string, span: Span): void =>
    context.report({ code: "bad-promise", message, hint, span });
  const other = never.find(({ text }) => text !== BE);
  if (other) {
    const hint = "`be` is about records, and the others are about callers. Give each a row of its own.";
    refuse(`\`be\` cannot share a row with ${quoted(other.text)}`, hint, other.span);
    return [];
  }
  const fields = row.cell("Fields");
  if (fields) refuse("A `be` row has no `Fields`", "Say under `Where` which values they never have.", fields);
  if (row.cell("Where") === undefined) {
    const hint = "Say what a record never is, such as `state = Paid and approved_by = owner`.";
    refuse("A `be` row needs a condition under `Where`", hint, never[0]?.span ?? row.span);
  }
  return entities.flatMap(({ name }) => {
    if (context.actions.get(name)?.has(BE))
      refuse(`${name} has an action called \`be\`, which a promise cannot name`, "Rename the action.", row.span);
    const where = conditionIn(context, row.cell("Where"), scopeFor(context.schema, "a `be` row", name));
    const cell = row.cell("Where");
    return where && cell ? [{ entity: name, where, text: context.source.slice(cell).trim(), line: row.line }] : [];
  });
}

function compilePromise(
  context: EffectContext,
  row: Row,
  entities: readonly EntityOutline[],
  never: readonly Name[],
): NeverPromise {
  const list = parseFieldList(context, row.cell("Fields"));
  const byEntity = <Item>(derive: (entity: EntityOutline) => Item): Map<string, Item> =>
    new Map(entities.map((entity) => [entity.name, derive(entity)]));
  const fieldsOf = (entity: EntityOutline) => new Set(fieldsListed(context, entity, list).map((field) => field.name));
  const whereOf = (entity: EntityOutline) =>
    conditionIn(context, row.cell("Where"), scopeFor(context.schema, "a permission", entity.name)) ?? allOf([]);

  return {
    never: [...new Set(never.flatMap((name) => forbiddenBy(context, entities, name)))],
    entities: entities.map((entity) => entity.name),
    fields: isWhole(list) ? undefined : byEntity(fieldsOf),
    where: byEntity(whereOf),
    line: row.line,
  };
}

function forbiddenBy(context: EffectContext, entities: readonly EntityOutline[], name: Name): readonly string[] {
  const operations = operationsNamed(name.text);
  if (operations.length > 0) return operations;
  for (const entity of entities) findAction(context, entity.name, name);
  return [name.text];
}
