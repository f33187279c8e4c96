import { USER } from "../../expr/tree.ts";
import { itemType } from "../../expr/type.ts";
import type { Entity, Field } from "../../model/entity.ts";
import type { Model } from "../../model/model.ts";
import { storedFields } from "../../model/storage.ts";
import type { Template } from "../../model/template.ts";
import type { Timer } from "../../model/workflow.ts";
import { searchableFields } from "../../sql/search.ts";
import { definitionOf, followsZone } from "./definition.ts";

/**
 * All of a specification that stored data depends on, as JSON. Everything is sorted by name, so neither the order of
 * rows nor labels and prose play a part. Under two specifications of one shape, the same data is right.
 */
export interface Shape {
  readonly entities: readonly EntityShape[];
  readonly roles: readonly string[];
}

export interface EntityShape {
  readonly name: string;
  readonly fields: readonly FieldShape[];
  readonly states: readonly string[];
  readonly timers: readonly TimerShape[];
}

export interface FieldShape {
  readonly name: string;
  /** As a specification writes it, without the choices: `long text`, `decimal`, `one of`, `many Tag`. */
  readonly type: string;
  readonly places?: number;
  readonly choices?: readonly string[];
  readonly required: boolean;
  readonly searchable: boolean;
  readonly serial?: Definition;
  readonly computed?: Definition;
}

/** What a stored value was worked out from. */
export interface Definition {
  readonly text: string;
  /** Where the result depends on it. */
  readonly timeZone?: string;
}

export interface TimerShape extends Definition {
  /** The timer's key. */
  readonly name: string;
  /** The states in which it runs. Absent where it runs in all. */
  readonly states?: readonly string[];
}

export const shapeOf = (model: Model): Shape => ({
  entities: byName([...model.entities.values()].map((entity) => entityShape(model, entity))),
  roles: [...model.roles.keys()].sort(),
});

const byName = <Item extends { readonly name: string }>(items: Item[]): Item[] =>
  items.sort((left, right) => (left.name < right.name ? -1 : 1));

function entityShape(model: Model, entity: Entity): EntityShape {
  const searchable = new Set(searchableFields(model, entity));
  return {
    name: entity.name,
    fields: byName(
      storedFields(model, entity).map((field) => ({
        name: field.name,
        type: typeName(field),
        places: field.type.kind === "number" ? field.type.scale : undefined,
        choices: choicesOf(entity, field),
        required: field.required,
        searchable: searchable.has(field),
        ...originShape(field, model.options.timeZone),
      })),
    ),
    states: entity.states.map(({ name }) => name).sort(),
    timers: byName(timerShapes(entity, model.options.timeZone)),
  };
}

function typeName({ type, format }: Field): string {
  const item = itemType(type);
  if (item.kind === "record") return type.kind === "list" ? `many ${item.entity}` : item.entity;
  if (item.kind === "choice") return type.kind === "list" ? "some of" : "one of";
  return item.kind === "number" ? item.style : (format ?? item.kind);
}

/** States and roles are recorded once, not again as the choices of the fields that hold them. */
function choicesOf(entity: Entity, { name, type, origin }: Field): string[] | undefined {
  const item = itemType(type);
  const holdsRoles = entity.name === USER && name === "roles";
  return item.kind === "choice" && origin.kind === "input" && !holdsRoles ? [...item.options].sort() : undefined;
}

function originShape({ origin }: Field, timeZone: string): Pick<FieldShape, "serial" | "computed"> {
  if (origin.kind === "computed") {
    return { computed: { text: definitionOf(origin.expr), timeZone: followsZone(origin.expr) ? timeZone : undefined } };
  }
  if (origin.kind !== "serial") return {};
  const pattern = `${patternOf(origin.prefix)}{${"0".repeat(origin.digits)}}${patternOf(origin.suffix)}`;
  return { serial: { text: origin.on === undefined ? pattern : `${pattern} on ${origin.on}` } };
}

const patternOf = (template: Template): string =>
  template
    .map((part) =>
      part.kind === "text" ? part.text : `{${part.kind === "hole" ? definitionOf(part.expr) : part.kind}}`,
    )
    .join("");

function timerShapes({ transitions }: Entity, timeZone: string): TimerShape[] {
  const shapes = new Map<string, TimerShape>();
  for (const { who, from } of transitions) {
    if (who.kind !== "timer") continue;
    const earlier = shapes.has(who.key) ? shapes.get(who.key)?.states : [];
    const states = from && earlier && [...new Set([...earlier, ...from])].sort();
    shapes.set(who.key, { name: who.key, text: timerDefinition(who.timer), timeZone, states });
  }
  return [...shapes.values()];
}

function timerDefinition(timer: Timer): string {
  switch (timer.kind) {
    case "after":
    case "at":
      return `${timer.kind} ${definitionOf(timer.expr)}`;
    case "every":
      return `every ${timer.period.months} months ${timer.period.days} days ${timer.period.minutes} minutes`;
    case "calendar":
      return `calendar ${timer.minute} ${timer.hour} ${timer.monthDay ?? "*"} ${timer.weekday ?? "*"}`;
  }
}
