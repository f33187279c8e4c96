import type { Fault } from "../../engine/context/refusal.ts";
import { instantAt } from "../../expr/time.ts";
import { entityOf } from "../../expr/type.ts";
import { emptyValue, isEmpty, unlessInvalid } from "../../expr/value.ts";
import { grantsFor } from "../../model/access.ts";
import type { PayloadField } from "../../model/call.ts";
import type { Entity } from "../../model/entity.ts";
import { type Field, fillsItself } from "../../model/field.ts";
import type { Model } from "../../model/model.ts";
import type { FieldRef, RecordRef, ScenarioValue, ScenarioValues } from "../../model/scenario.ts";
import { partsOf } from "../../plan/references.ts";
import { type Experience, reliability, type Score } from "./experience.ts";
import { slotOf, slotsThatMatter } from "./hints.ts";
import type { Random } from "./random.ts";
import type { Recipe, Surroundings } from "./recipes.ts";

/** Something for which a step can give a value. */
export interface Blank {
  readonly field: PayloadField;
  readonly slot: string;
  readonly required: boolean;
}

/** What the values of one step are drawn from. */
export interface Source extends Pick<Surroundings, "now" | "fresh" | "all" | "read"> {
  readonly model: Model;
  readonly random: Random;
  readonly experience: Experience;
  /** How likely an optional value is given. */
  readonly fullness: number;
  nearest(entity: string, to: readonly RecordRef[]): RecordRef | undefined;
  partsOf(record: RecordRef, part: Entity): RecordRef[];
}

export interface Author {
  readonly me: number | undefined;
  readonly roles: ReadonlySet<string>;
}

interface Choice {
  readonly value: ScenarioValue | undefined;
  readonly score: Score;
}

const MOST_PART_DEPTH = 2;
const MOST_PARTS_CHANGED = 6;
const OMIT: Recipe["make"] = () => undefined;

/** The values of one step. After a refusal it keeps those that were not to blame, and draws the others again. */
export class Filling {
  readonly #source: Source;
  readonly #about: readonly RecordRef[];
  /** By the path that a fault would name. */
  readonly #choices = new Map<string, Choice>();
  readonly #demanded = new Set<string>();
  #used: string[] = [];
  #author: Author = { me: undefined, roles: new Set() };
  #chosen: RecordRef[] = [];
  #lastMoment: number | undefined;

  constructor(source: Source, about: readonly RecordRef[]) {
    this.#source = source;
    this.#about = about;
  }

  /** Call it before each try. */
  begin(author: Author): void {
    this.#author = author;
    this.#used = [];
    this.#chosen = [];
    this.#lastMoment = undefined;
  }

  /** Says whether any fault was about a value. */
  learn(faults: readonly Pick<Fault, "code" | "field">[]): boolean {
    const named = faults.flatMap(({ field }) => field ?? []);
    for (const { field, code } of faults) if (field && code === "REQUIRED") this.#demanded.add(field);
    const culprits = this.#used.filter((path) => named.includes(path));
    const blamed = faults.length === 0 || culprits.length === 0 ? this.#used : culprits;
    for (const path of blamed) {
      const score = this.#choices.get(path)?.score ?? { tried: 0, worked: 0 };
      score.tried += faults.length === 0 || culprits.length > 0 ? 1 : 0.25;
      score.worked += Number(faults.length === 0);
    }
    // A rule blames one field, though another may be the cause.
    const forgotten = this.#source.random.chance(0.3) ? this.#used : blamed;
    for (const path of forgotten) this.#choices.delete(path);
    return named.length > 0;
  }

  /** `place` names the kind of step, since what goes through in one may not in another. */
  async answers(place: string, blanks: readonly Blank[], prefix = ""): Promise<ScenarioValues> {
    const entries: [string, ScenarioValue][] = [];
    for (const blank of blanks) {
      const value = await this.#fill(place, blank, prefix, blank.required ? 0 : this.#omission(blank));
      if (value !== undefined) entries.push([blank.field.name, value]);
    }
    return Object.fromEntries(entries);
  }

  /** `given` is the field that points to what the step is about, or to the parent of a part. */
  async creation(entity: Entity, given?: Field, prefix = ""): Promise<ScenarioValues> {
    const blanks = this.#writable(entity, "create")
      .filter((field) => field !== given)
      .map((field) => blankFor(entity, field, field.required && !fillsItself(field)));
    const own = await this.answers(`create ${entity.name}`, blanks, prefix);
    return { ...own, ...(await this.#parts(entity, undefined, prefix)) };
  }

  async change(entity: Entity, record: RecordRef, open: readonly Field[], prefix = ""): Promise<ScenarioValues> {
    const { random, model } = this.#source;
    const place = `update ${entity.name}`;
    const matters = ({ name }: Field): number => (slotsThatMatter(model).has(slotOf(entity.name, name)) ? 1 : 0.1);
    const draws = await this.#choose(`${prefix}#fields`, place, [
      { weight: 4, make: () => 1 },
      { weight: 2, make: () => 2 },
      { weight: 1, make: () => open.length * 3 },
    ]);
    const picked = new Set(Array.from({ length: Number(draws) }, () => random.weighted(open, matters)));
    const entries: [string, ScenarioValue][] = [];
    for (const field of open) {
      const path = prefix + field.name;
      if (!picked.has(field) && !this.#demanded.has(path) && !this.#choices.has(path)) continue;
      const held = await this.#source.read({ ...record, field: field.name });
      const emptying = field.required || isEmpty(held) ? 0 : 0.3;
      const value =
        typeof held === "boolean" && open.length === 1
          ? !held
          : await this.#fill(place, blankFor(entity, field, true), prefix, emptying);
      if (value !== undefined || !field.required) entries.push([field.name, value ?? emptyValue(field.type)]);
    }
    return { ...Object.fromEntries(entries), ...(await this.#parts(entity, record, prefix)) };
  }

  #writable(entity: Entity, operation: "create" | "update"): Field[] {
    const grants = grantsFor(entity, this.#author.roles, operation);
    return [...entity.fields.values()].filter(
      ({ name, origin }) => origin.kind === "input" && grants.some(({ fields }) => fields.has(name)),
    );
  }

  #omission({ slot, field }: Blank): number {
    const { model, fullness } = this.#source;
    if (!slotsThatMatter(model).has(slot)) return 0.97;
    if (field.type.kind === "boolean") return 0;
    return 1 - (field.type.kind === "list" ? Math.sqrt(fullness) : fillsItself(field) ? fullness / 2 : fullness);
  }

  async #fill(place: string, blank: Blank, prefix: string, omission: number): Promise<ScenarioValue | undefined> {
    const { field, slot } = blank;
    const path = prefix + field.name;
    const key = `${place}.${field.name}`;
    const recipes = field.members
      ? [1, 2].map((count) => ({ weight: 1, make: () => this.#items(key, field.members ?? [], path, count) }))
      : this.#source.experience.recipes(key, slot, field);
    const total = recipes.reduce((sum, { weight }) => sum + weight, 0);
    const omit = { weight: this.#demanded.has(path) ? 0 : (total * omission) / (1 - omission), make: OMIT };
    const value = await this.#choose(path, key, [...recipes, omit]);
    const entity = entityOf(field.type);
    if (entity !== undefined && typeof value === "number") this.#chosen.push({ entity, id: value });
    if (field.type.kind === "datetime" && typeof value === "number") this.#lastMoment = value;
    if (field.type.kind === "date" && typeof value === "string")
      this.#lastMoment = unlessInvalid(() => instantAt(value, 9 * 60, this.#source.model.options.timeZone));
    return value;
  }

  async #items(place: string, members: readonly Field[], path: string, count: number): Promise<ScenarioValue> {
    const blanks = members.map((field) => ({ field, slot: field.name, required: true }));
    const parts: ScenarioValues[] = [];
    for (let at = 0; at < count; at++) parts.push(await this.answers(place, blanks, `${path}.${at}.`));
    return { parts };
  }

  async #choose(path: string, key: string, recipes: readonly Recipe[]): Promise<ScenarioValue | undefined> {
    this.#used.push(path);
    const kept = this.#choices.get(path);
    if (kept) return kept.value;
    const { random, experience } = this.#source;
    let open = recipes.map((recipe, index) => ({ recipe, score: experience.score(`${key} ${index}`) }));
    for (;;) {
      const drawn = random.weighted(open, ({ recipe, score }) => recipe.weight * reliability(score));
      if (drawn === undefined) return undefined;
      const value = await drawn.recipe.make(this.#surroundings());
      if (value !== undefined || drawn.recipe.make === OMIT) {
        this.#choices.set(path, { value, score: drawn.score });
        return value;
      }
      open = open.filter((other) => other !== drawn);
    }
  }

  #surroundings(): Surroundings {
    const source = this.#source;
    return {
      random: source.random,
      now: source.now,
      me: this.#author.me,
      lastMoment: this.#lastMoment,
      fresh: () => source.fresh(),
      all: (entity) => source.all(entity),
      read: (place: FieldRef) => source.read(place),
      near: (entity) => source.nearest(entity, [...this.#about, ...this.#chosen]),
    };
  }

  /** New parts, or for a record that exists also changes to those that it has. */
  async #parts(entity: Entity, record: RecordRef | undefined, prefix: string): Promise<ScenarioValues> {
    const { model, random } = this.#source;
    if (prefix.split(".").length > MOST_PART_DEPTH * 2) return {};
    const entries: [string, ScenarioValue][] = [];
    for (const field of entity.fields.values()) {
      const list = partsOf(model, field);
      if (list === undefined) continue;
      const path = prefix + field.name;
      const existing = record ? this.#source.partsOf(record, list.entity).slice(0, MOST_PARTS_CHANGED) : [];
      const open = existing.length > 0 ? this.#writable(list.entity, "update") : [];
      const mayAdd = grantsFor(list.entity, this.#author.roles, "create").length > 0;
      const plan = await this.#choose(path, `${record ? "update" : "create"} ${entity.name}.${field.name}`, [
        { weight: record ? 12 : 1, make: OMIT },
        { weight: mayAdd ? 2 : 0, make: () => 1 },
        { weight: mayAdd && !record ? 1 : 0, make: () => 2 },
        { weight: open.length > 0 ? 2 : 0, make: () => "change" },
        { weight: mayAdd && existing.length > 0 ? 0.5 : 0, make: () => "replace" },
      ]);
      const parts: ScenarioValues[] = [];
      const next = (): string => `${path}.${parts.length}.`;
      for (const part of plan === "change" ? existing : [])
        parts.push({ id: part.id, ...(await this.change(list.entity, part, open, next())) });
      for (let left = plan === "replace" ? 1 : Number(plan); left > 0; left--)
        parts.push(await this.creation(list.entity, list.parentField, next()));
      const dropped = plan === "replace" ? random.pick(existing) : undefined;
      if (dropped) parts.push({ id: dropped.id, _delete: true });
      if (parts.length > 0) entries.push([field.name, { parts }]);
    }
    return Object.fromEntries(entries);
  }
}

export const blankFor = (entity: Entity, field: Field, required: boolean): Blank => ({
  field,
  slot: slotOf(entity.name, field.name),
  required,
});
