import type { Expr } from "../../expr/tree.ts";
import { entityOf, itemType, type Type } from "../../expr/type.ts";
import { type Duration, itemsOf, type Value } from "../../expr/value.ts";
import { childrenOf, nodesOf } from "../../expr/walk.ts";
import type { Sending } from "../../model/examples.ts";
import { append, memoize } from "../../model/lookup.ts";
import type { Model } from "../../model/model.ts";
import { allEffects, sitesOf } from "../../model/walk.ts";

/** What the specification suggests for a value that a caller gives. */
export interface Hints {
  /** What it is compared with, directly or after being copied or added up. */
  readonly literals: readonly { readonly type: Type; readonly value: Value }[];
  readonly patterns: readonly string[];
  /** The fields that it meets in that way. */
  readonly fields: readonly { readonly entity: string; readonly name: string; readonly type: Type }[];
}

/** A field's slot is `Entity.name`. That of an asked value, or of an entry of a payload, is its variable's name. */
export const slotOf = (entity: string, field: string): string => `${entity}.${field}`;

/** Slots whose values meet, joined into groups. */
class Groups {
  readonly #parents = new Map<string, string>();
  readonly #members: [slot: string, member: Expr][] = [];

  rootOf(slot: string): string {
    let root = slot;
    for (let parent = this.#parents.get(root); parent; parent = this.#parents.get(root)) root = parent;
    return root;
  }

  meet(exprs: readonly Expr[], slot?: { readonly name: string; readonly type: Type }): void {
    const leaves = exprs.flatMap(leavesOf);
    for (const family of new Set(leaves.map(({ type }) => familyOf(type)))) {
      const alike = leaves.filter(({ type }) => familyOf(type) === family);
      const own = slot && familyOf(slot.type) === family ? [slot.name] : [];
      const [first, ...others] = [...own, ...alike.flatMap((leaf) => slotRead(leaf) ?? [])];
      if (first === undefined) continue;
      for (const root of others.map((other) => this.rootOf(other)))
        if (this.rootOf(root) !== this.rootOf(first)) this.#parents.set(this.rootOf(root), this.rootOf(first));
      for (const leaf of alike) this.#members.push([first, leaf]);
    }
  }

  add(slot: string, member: Expr): void {
    this.#members.push([slot, member]);
  }

  byRoot(): Map<string, Expr[]> {
    const groups = new Map<string, Expr[]>();
    for (const [slot, member] of this.#members) append(groups, this.rootOf(slot), member);
    return groups;
  }
}

/** Moments and durations are one family, since they are added and compared. */
function familyOf(type: Type): string {
  const { kind } = itemType(type);
  return ["date", "datetime", "time", "duration", "elapsed"].includes(kind) ? "time" : kind;
}

function slotRead(expr: Expr): string | undefined {
  if (expr.kind === "field") return slotOf(entityOf(expr.of.type) ?? "", expr.name);
  if (expr.kind === "old" || expr.kind === "changed") return slotOf(expr.entity, expr.name);
  return expr.kind === "variable" ? expr.name : undefined;
}

/** What a value is made from, without the conditions that pick among its inputs. */
function leavesOf(expr: Expr): Expr[] {
  if (expr.kind === "literal" || slotRead(expr) !== undefined) return [expr];
  if (expr.kind === "if") return [expr.whenTrue, expr.whenFalse].flatMap(leavesOf);
  if (expr.kind === "query") return expr.value ? leavesOf(expr.value) : [];
  return childrenOf(expr).flatMap(leavesOf);
}

function groupsOf(model: Model): Groups {
  const groups = new Groups();
  for (const part of sitesOf(model).flatMap(({ expr }) => nodesOf(expr))) {
    const isTest =
      part.kind === "compare" || part.kind === "in" || (part.kind === "call" && part.type.kind === "boolean");
    if (isTest) groups.meet(childrenOf(part));
    if (part.kind === "matches") for (const leaf of leavesOf(part.text)) groups.add(slotRead(leaf) ?? "", part);
  }
  const flows = (name: string, value: Expr): void => groups.meet([value], { name, type: value.type });
  for (const entity of model.entities.values()) {
    for (const { name, origin, default: first } of entity.fields.values()) {
      const value = origin.kind === "computed" ? origin.expr : first;
      if (value) flows(slotOf(entity.name, name), value);
    }
  }
  for (const effect of allEffects(model)) {
    if (effect.kind === "set") flows(slotOf(entityOf(effect.record.type) ?? "", effect.field), effect.value);
    if (effect.kind === "let") flows(effect.name, effect.value);
    if (effect.kind === "do") for (const { field, value } of effect.values) flows(field, value);
    if (effect.kind === "create" || effect.kind === "find")
      for (const { field, value } of effect.values) flows(slotOf(effect.entity, field), value);
  }
  return groups;
}

const distinct = <Item>(items: readonly Item[], keyOf: (item: Item) => string): Item[] => [
  ...new Map(items.map((item) => [keyOf(item), item])).values(),
];

const literalsAmong = (exprs: readonly Expr[]): Hints["literals"] =>
  distinct(
    exprs.flatMap((expr) =>
      expr.kind === "literal" ? itemsOf(expr.value).map((value) => ({ type: itemType(expr.type), value })) : [],
    ),
    (one) => JSON.stringify(one, (_, part: unknown) => (typeof part === "bigint" ? String(part) : part)),
  );

export const hintsIn = memoize((model: Model): ((slot: string) => Hints) => {
  const groups = groupsOf(model);
  const members = groups.byRoot();
  return (slot) => {
    const met = members.get(groups.rootOf(slot)) ?? [];
    const fields = met.flatMap((expr) =>
      expr.kind === "field" ? [{ entity: entityOf(expr.of.type) ?? "", name: expr.name, type: expr.type }] : [],
    );
    return {
      literals: literalsAmong(met),
      patterns: met.flatMap((expr) => (expr.kind === "matches" ? expr.pattern : [])),
      fields: distinct(fields, ({ entity, name }) => slotOf(entity, name)),
    };
  };
});

/** The slots on which anything depends that could bear on a promise. */
export const slotsThatMatter = memoize((model: Model): ReadonlySet<string> => {
  const shownOnly = ["panel", "call", "errorMessage", "shownWhen", "opens"];
  const read = sitesOf(model).flatMap(({ expr, use }) => (shownOnly.includes(use) ? [] : nodesOf(expr)));
  const promised = model.promises.flatMap(({ fields = [] }) =>
    [...fields].flatMap(([entity, names]) => [...names].map((name) => slotOf(entity, name))),
  );
  return new Set([...read.flatMap((expr) => slotRead(expr) ?? []), ...promised]);
});

/** Every length of time that the specification names. */
export const durationsIn = memoize((model: Model): Duration[] =>
  literalsAmong(sitesOf(model).flatMap(({ expr }) => nodesOf(expr))).flatMap(({ value }) =>
    isDuration(value) ? [value] : [],
  ),
);

export const isDuration = (value: Value): value is Duration =>
  typeof value === "object" && value !== null && "months" in value;

/** By name, what the examples give in steps that go through. They know what an own function or a pattern accepts. */
export const exampleLiterals = memoize(({ examples }: Model): ((name: string) => Hints["literals"]) => {
  const given = new Map<string, Expr[]>();
  function note(values: readonly Sending[]): void {
    for (const one of values) {
      if ("value" in one) append(given, one.name, one.value);
      else for (const part of one.parts) note(part);
    }
  }
  for (const { values } of examples.people) note(values);
  for (const { does, expect } of [...examples.given, ...examples.cases.flatMap(({ steps }) => steps)])
    if ("values" in does && !expect.some(({ kind }) => kind === "error")) note(does.values);
  return (name) => literalsAmong(given.get(name) ?? []);
});
