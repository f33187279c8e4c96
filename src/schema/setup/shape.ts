import { DatabaseUnusable } from "../../engine/context/ports.ts";
import type { Meta } from "../../engine/storage/meta.ts";
import { fieldOf, thisRecord } from "../../expr/build.ts";
import { isLinkType, itemType, type Type } from "../../expr/type.ts";
import type { Entity, Rule } from "../../model/entity.ts";
import { type Field, serialOf } from "../../model/field.ts";
import { keptFields } from "../../model/kept.ts";
import { recordRoute } from "../../model/lookup.ts";
import type { Model } from "../../model/model.ts";
import { ruleInputs } from "../../model/rule-condition.ts";
import { storageOf, storedFields } from "../../model/storage.ts";
import type { Template } from "../../model/template.ts";
import { templateExpressions } from "../../model/walk.ts";
import type { Timer } from "../../model/workflow.ts";
import { timerPlans } from "../../plan/timers.ts";
import { hasFoldedColumn, isWideColumn } from "../../sql/names.ts";
import { isInWordIndex } from "../../sql/search.ts";
import { type Definition, definitionOf } from "./definition.ts";

/**
 * All of a specification that stored data depends on, as JSON. It is enough to read and write the tables without
 * the specification, which a later release might not even compile.
 */
export interface Shape {
  readonly entities: readonly EntityShape[];
  /** The application's own, if it has any. */
  readonly timers?: readonly TimerShape[];
  /** What amounts are in, and where times were entered. Format 1 has neither. */
  readonly currency?: string;
  readonly timeZone?: string;
  /** What the kept columns were filled from, if there are any. An archive holds none of them. */
  readonly kept?: readonly Definition[];
}

export interface Named {
  readonly name: string;
  /** In a stored shape, the renames that have been carried out. */
  readonly was: readonly string[];
}

export interface EntityShape extends Named {
  /** The stored ones, without `id`. */
  readonly fields: readonly FieldShape[];
  /** The computed fields that have no column. */
  readonly derived: readonly string[];
  /** What those are worked out from. Format 1 does not say. */
  readonly formulas?: readonly (Definition & { readonly name: string })[];
  readonly timers: readonly TimerShape[];
  /** That of its records' pages, to which notifications and waiting calls link. */
  readonly route: string;
  /** Those that the records have been checked against, by `ruleShape`. */
  readonly rules: readonly string[];
}

export interface FieldShape extends Named {
  readonly type: Type;
  readonly format?: Field["format"];
  readonly origin: Field["origin"]["kind"];
  /** States and roles are the choices of `state` and of `User.roles`. */
  readonly choices: readonly Named[];
  readonly required: boolean;
  readonly searchable: boolean;
  readonly folded: boolean;
  readonly wide: boolean;
  /** Of a serial or a computed field. */
  readonly definition?: Definition;
}

export interface TimerShape extends Definition {
  readonly key: string;
  /** The states in which it runs. Absent where it runs in all. */
  readonly states?: readonly string[];
}

export const shapeOf = (model: Model): Shape => ({
  entities: [...model.entities.values()].map((entity) => entityShape(model, entity)),
  ...(timerPlans(model).has(model.application) && { timers: timerShapes(model, model.application) }),
  currency: model.options.currency,
  timeZone: model.options.timeZone,
  kept: keptShapes(model),
});

export function keptShapes(model: Model): Shape["kept"] {
  const reads = [...keptFields(model).values()].map(({ entity, field }) =>
    field.origin.kind === "computed" && !entity.fields.has(field.name)
      ? field.origin.expr
      : fieldOf(thisRecord(entity.name), field),
  );
  return reads.length === 0 ? undefined : reads.map((read) => definitionOf(model, [read]));
}

export const entityShape = (model: Model, entity: Entity): EntityShape => ({
  name: entity.name,
  was: entity.was,
  fields: storedFields(model, entity)
    .filter(({ name }) => name !== "id")
    .map((field) => fieldShape(model, field)),
  derived: derivedFormulas(model, entity).map(({ name }) => name),
  formulas: derivedFormulas(model, entity),
  timers: timerShapes(model, entity),
  route: recordRoute(model, entity),
  rules: entity.rules.map((rule) => ruleShape(model, rule)),
});

const derivedFormulas = (model: Model, entity: Entity): NonNullable<EntityShape["formulas"]> =>
  [...entity.fields.values()].flatMap((field) =>
    field.origin.kind === "computed" && storageOf(model, field) === "derived"
      ? { name: field.name, ...definitionOf(model, [field.origin.expr]) }
      : [],
  );

export const fieldShape = (model: Model, field: Field): FieldShape => ({
  name: field.name,
  was: field.was,
  type: field.type,
  format: field.format,
  origin: field.origin.kind,
  choices: choicesOf(field),
  required: field.required,
  searchable: isInWordIndex(field),
  folded: hasFoldedColumn(field),
  wide: isWideColumn(model, field),
  definition: originDefinition(model, field),
});

export const ruleShape = (model: Model, rule: Rule): string =>
  `${rule.check.kind} ${definitionOf(model, ruleInputs(rule)).text}`;

/** As a specification writes it, without the choices: `long text`, `decimal(2)`, `one of`, `many Tag`. */
export function typeName({ type, format }: Pick<FieldShape, "type" | "format">): string {
  if (isLinkType(type)) return "link";
  const item = itemType(type);
  if (item.kind === "record") return type.kind === "list" ? `many ${item.entity}` : item.entity;
  if (item.kind === "choice") return type.kind === "list" ? "some of" : "one of";
  if (item.kind === "number") return item.style === "integer" ? item.style : `${item.style}(${item.scale})`;
  return format ?? (item.kind === "elapsed" ? "duration" : item.kind);
}

function choicesOf({ type, renamedChoices }: Field): Named[] {
  const item = itemType(type);
  const formerNames = (name: string) => [...renamedChoices].filter(([, now]) => now === name).map(([was]) => was);
  return item.kind === "choice" ? item.options.map((name) => ({ name, was: formerNames(name) })) : [];
}

function originDefinition(model: Model, field: Field): Definition | undefined {
  const [{ origin }, serial] = [field, serialOf(field)];
  if (origin.kind === "computed") return definitionOf(model, [origin.expr]);
  if (serial === undefined) return undefined;
  const written = (template: Template): string =>
    template
      .map((part) => (part.kind === "text" ? part.text : `{${definitionOf(model, templateExpressions([part])).text}}`))
      .join("");
  const pattern = `${written(serial.prefix)}{${"0".repeat(serial.digits)}}${written(serial.suffix)}`;
  const text = serial.on === undefined ? pattern : `${pattern} on ${serial.on}`;
  // One that stops being editable is redefined, so that its counters catch up with the values that callers gave.
  return { text: origin.kind === "input" ? `${text}, editable` : text };
}

export function timerShapes(model: Model, { transitions }: Entity): TimerShape[] {
  const shapes = new Map<string, TimerShape>();
  for (const { who, from } of transitions) {
    if (who.kind !== "timer") continue;
    const { key, timer } = who;
    const earlier = shapes.has(key) ? shapes.get(key)?.states : [];
    const states = from && earlier && [...new Set([...earlier, ...from])].sort();
    shapes.set(key, { key, text: timerText(model, timer), timeZone: model.options.timeZone, states });
  }
  return [...shapes.values()];
}

function timerText(model: Model, timer: Timer): string {
  switch (timer.kind) {
    case "after":
    case "at":
      return `${timer.kind} ${definitionOf(model, [timer.expr]).text}`;
    case "every":
      return `every ${timer.period.months} months ${timer.period.days} days ${timer.period.minutes} minutes`;
    case "calendar":
      return `calendar ${timer.minute} ${timer.hour} ${timer.monthDay ?? "*"} ${timer.weekday ?? "*"}`;
  }
}

export function storedShape(meta: Meta): Shape {
  try {
    return JSON.parse(meta.get("shape") ?? "");
  } catch {
    throw new DatabaseUnusable("The database's `_meta` table is damaged. Nothing was changed.");
  }
}
