import type { Expr } from "../../expr/tree.ts";
import { entityOf, itemType } from "../../expr/type.ts";
import { sameValue } from "../../expr/value.ts";
import { valueText } from "../../expr/value-types.ts";
import type { Entity, Rule } from "../../model/entity.ts";
import { type Field, serialOf } from "../../model/field.ts";
import type { Constant, Model } from "../../model/model.ts";
import { ownFunctions } from "../../model/own-functions.ts";
import { meetsRule } from "../encoding/validity.ts";
import { filterAsync } from "../logic/async-lists.ts";
import { and, not } from "../logic/term.ts";
import { code, quotedFrom } from "../reporting/wording.ts";
import { type Equivalence, nowAndBefore } from "./equivalence.ts";
import { type Both, fieldPairs, isInBoth, OTHER_SIDE, type Pair, paired, type Side } from "./versions.ts";

/** What changes in the entities, their fields and rules, and the roles. A sentence for each. */
export async function dataChanges(equivalence: Equivalence): Promise<string[]> {
  const { entities, roles } = equivalence.versions;
  const changes: string[] = [];
  for (const entity of entities) {
    changes.push(...namingChanges([entity], "entity", ", with all its records"));
    if (!isInBoth(entity)) continue;
    const own: string[] = [];
    for (const field of fieldPairs(entity)) own.push(...(await fieldChanges(equivalence, field)));
    own.push(...(await ruleChanges(equivalence, entity)));
    changes.push(...own.map((change) => `${entity.new.name}: ${change}`));
  }
  return [...changes, ...namingChanges(roles, "role")];
}

/** What changes in the rows of section 9. */
export const valueChanges = (models: Both<Model>): string[] => [...constantChanges(models), ...codeChanges(models)];

export function namingChanges(pairs: readonly Pair<{ readonly name: string }>[], noun: string, loss = ""): string[] {
  return pairs.flatMap(({ old, new: next }) => {
    if (old === undefined) return [`The ${noun} ${code(next?.name ?? "")} is new.`];
    if (next === undefined) return [`The ${noun} ${code(old.name)} is removed${loss}.`];
    const merges = pairs.filter((pair) => pair.new?.name === next.name).length > 1;
    return old.name === next.name
      ? []
      : [`The ${noun} ${code(old.name)} is ${merges ? "merged into" : "renamed to"} ${code(next.name)}.`];
  });
}

const isStored = ({ origin }: Field): boolean => origin.kind !== "computed" && origin.kind !== "via";

const OPTIONS = ["required", "fixed", "system", "hidden", "parent", "clearOnDelete"] as const;

async function fieldChanges(equivalence: Equivalence, field: Pair<Field>): Promise<string[]> {
  const { models } = equivalence.versions;
  if ((field.new ?? field.old)?.line === 0) return [];
  if (field.old === undefined && field.new) {
    return [
      `The field ${code(field.new.name)} is new (${typeName(field.new)}${field.new.required ? ", required" : ""}).`,
    ];
  }
  const changes = namingChanges([field], "field", field.old && isStored(field.old) ? ", with its values" : "");
  if (!isInBoth(field)) return changes;

  const name = code(field.new.name);
  if (!hasSameType(equivalence, field))
    changes.push(`${name} is ${nowAndBefore(typeName(field.new), typeName(field.old))}.`);
  else changes.push(...namingChanges(paired(choicesOf(field.old), choicesOf(field.new)), `${name} choice`));
  for (const option of OPTIONS) {
    const written = code(option === "clearOnDelete" ? "clear on delete" : option);
    if (field.old[option] !== field.new[option])
      changes.push(`${name} is ${field.new[option] ? "now" : "no longer"} ${written}.`);
  }
  const shown = (side: Side, expr: Expr | undefined): string =>
    expr && expr.span.end > 0 ? quotedFrom(models[side], expr.span) : "none";
  for (const [noun, partOf] of PARTS) {
    const part = { old: partOf(field.old), new: partOf(field.new) };
    if (await equivalence.sameValue(part, field.new)) continue;
    changes.push(`The ${noun} of ${name} is ${nowAndBefore(shown("new", part.new), shown("old", part.old))}.`);
  }
  if (field.old.display !== field.new.display)
    changes.push(`${name} is ${field.new.display ? `now ${code(field.new.display)}` : "now shown as usual"}.`);
  const [was, is] = [serialOf(field.old), serialOf(field.new)];
  if (was && is && !(await equivalence.sameParts(was, is)))
    changes.push(`New values of ${name} are numbered in another way.`);
  return changes;
}

const PARTS: readonly (readonly [string, (field: Field) => Expr | undefined])[] = [
  ["default", (field) => field.default],
  ["formula", ({ origin }) => (origin.kind === "computed" ? origin.expr : undefined)],
  ["condition", (field) => field.limit],
];

function choicesOf({ type, origin, renamedChoices }: Field): { name: string; was: string[] }[] {
  const item = itemType(type);
  const former = (name: string): string[] => [...renamedChoices].filter(([, now]) => now === name).map(([old]) => old);
  return item.kind === "choice" && origin.kind === "input"
    ? item.options.map((name) => ({ name, was: former(name) }))
    : [];
}

function typeName(
  { type, format, origin }: Field,
  entity = entityOf(type),
  via = origin.kind === "via" ? origin.field : "",
): string {
  if (origin.kind === "via") return `${entity} via ${via}`;
  if (origin.kind === "serial" || origin.kind === "computed" || origin.kind === "link") return origin.kind;
  if (origin.kind === "input" && origin.serial) return "an editable serial";
  const isList = type.kind === "list";
  if (entity !== undefined) return isList ? `many ${entity}` : entity;
  if (itemType(type).kind === "choice") return isList ? "a set of choices" : "a choice";
  if (type.kind === "elapsed") return "duration";
  if (type.kind !== "number") return format ?? type.kind;
  return type.style === "integer" ? "integer" : `${type.style}(${type.scale})`;
}

function hasSameType({ versions }: Equivalence, { old, new: next }: Both<Field>): boolean {
  const target = versions.entities.find((pair) => pair.old !== undefined && pair.old.name === entityOf(old.type));
  const via = old.origin.kind === "via" ? old.origin.field : undefined;
  const link = target && fieldPairs(target).find((pair) => pair.old?.name === via)?.new;
  return typeName(old, target?.new?.name, link?.name) === typeName(next);
}

/** The rules of one version that do not follow from those of the other. */
export function rulesBeyond(equivalence: Equivalence, entity: Both<Entity>, side: Side): Promise<Rule[]> {
  return filterAsync(entity[side].rules, (rule) =>
    equivalence.possible((worlds) => {
      const [record, other] = [worlds.old.context.record(entity.old), OTHER_SIDE[side]];
      const others = entity[other].rules.map((one) => meetsRule(worlds[other], entity[other], record, one));
      return and(...others, not(meetsRule(worlds[side], entity[side], record, rule)));
    }),
  );
}

async function ruleChanges(equivalence: Equivalence, entity: Both<Entity>): Promise<string[]> {
  const textsIn = async (side: Side): Promise<string[]> =>
    (await rulesBeyond(equivalence, entity, side)).map((rule) => ruleText(equivalence.versions.models[side], rule));
  const [stricter, looser] = [await textsIn("new"), await textsIn("old")];
  const told = (text: string): string =>
    looser.includes(text) ? "reads the same, but may now accept other records" : "is new or stricter";
  return [
    ...stricter.map((text) => `The rule ${text} ${told(text)}.`),
    ...looser.filter((text) => !stricter.includes(text)).map((text) => `The rule ${text} is dropped or looser.`),
  ];
}

export const ruleText = (model: Model, { text, field, when }: Rule): string =>
  `${code(text === "" ? `unique(${field})` : text)}${when ? ` when ${quotedFrom(model, when.span)}` : ""}`;

function constantChanges(models: Both<Model>): string[] {
  const shown = ({ options }: Model, { value, fallback }: Constant): string => {
    if (value.kind === "literal") return valueText(value.type, value.value, options.timeZone) || "empty";
    if (value.kind === "setting" && value.secret) return "a secret";
    return `taken from the environment${fallback ? `, or else ${code(fallback)}` : ""}`;
  };
  return paired(models.old.constants.values(), models.new.constants.values())
    .filter(isInBoth)
    .flatMap(({ old, new: next }) => {
      const [before, after] = [shown(models.old, old), shown(models.new, next)];
      const plain = (text: string): string => text.replace(/^(-?\d+\.\d*?)0*$/, "$1").replace(/^(-?\d+)\.$/, "$1");
      const [was, is] = [old, next].map(
        ({ value }) => value.kind === "literal" && value.type.kind === "duration" && value.value,
      );
      const isSame = was && is && sameValue(was, is);
      return isSame || plain(before) === plain(after)
        ? []
        : [`The constant ${code(next.name)} is ${nowAndBefore(after, before)}.`];
    });
}

const codeChanges = (models: Both<Model>): string[] =>
  paired(ownFunctions(models.old), ownFunctions(models.new))
    .filter(isInBoth)
    .filter(({ old, new: next }) => old.code.digest !== next.code.digest)
    .map(({ new: next }) => `The code of the function ${code(next.name)} has changed.`);
