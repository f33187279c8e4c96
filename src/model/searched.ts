import { entityOf, itemType } from "../expr/type.ts";
import { hasTrait } from "../expr/value-types.ts";
import type { Entity } from "./entity.ts";
import type { Field } from "./field.ts";
import { entityNamed, memoize } from "./lookup.ts";
import type { Model } from "./model.ts";
import { hasEntity } from "./screen.ts";

/** What a search looks at on a record, as far as the caller may read it. */
export interface Searched {
  readonly entity: Entity;
  /** Texts, numbers, dates and choices. */
  readonly values: readonly Field[];
  /** Each with what is looked at on the records that it points to. */
  readonly references: ReadonlyMap<Field, Searched>;
}

type Path = readonly Field[];

/** So many of its first fields name a record that has neither title nor serial. */
const NAMING_FIELDS = 4;

/** Its own values, the names of the records that it points to, and the paths that its lists have as columns. */
export const searchedOf = (model: Model, entity: Entity): Searched => searchedIn(model)(entity);

const searchedIn = memoize((model: Model) =>
  memoize((entity: Entity) => {
    const own = [...entity.fields.values()].filter(({ name, origin }) => origin.kind !== "builtIn" || name === "state");
    const paths = [...own.map((field) => [field]), ...columnsOf(model, entity)];
    const named = paths.flatMap((path) => withNames(model, path, new Set()));
    return treeOf(model, entity, named);
  }),
);

const targetOf = (model: Model, field: Field | undefined): Entity | undefined => {
  const name = field && entityOf(field.type);
  return name === undefined ? undefined : entityNamed(model, name);
};

function columnsOf(model: Model, entity: Entity): Path[] {
  const panels = model.panels.filter(hasEntity).filter((panel) => panel.entity === entity.name);
  const lists = panels.filter(({ shows }) => ["list", "board", "cards"].includes(shows.kind));
  return lists.flatMap(({ fields }) =>
    fields.map((column) => {
      const path: Field[] = [];
      for (const name of column.split(".")) {
        const field = (path.length === 0 ? entity : targetOf(model, path.at(-1)))?.fields.get(name);
        if (field === undefined) return [];
        path.push(field);
      }
      return path;
    }),
  );
}

/** A path that ends in a reference goes on to what names its target. */
function withNames(model: Model, path: Path, passed: ReadonlySet<Entity>): Path[] {
  const target = targetOf(model, path.at(-1));
  if (target === undefined) return [path];
  if (passed.has(target)) return [];
  const names = namingFields(target, passed.size === 0);
  return names.flatMap((field) => withNames(model, [...path, field], new Set(passed).add(target)));
}

function namingFields(entity: Entity, mayDescribe: boolean): Field[] {
  const fields = [...entity.fields.values()].filter(({ hidden }) => !hidden);
  if (entity.titleField !== undefined) return fields.filter(({ name }) => name === entity.titleField);
  if (!mayDescribe) return [];
  const serial = fields.find(({ origin }) => origin.kind === "serial");
  if (serial) return [serial];
  return fields
    .filter(({ origin, type }) => origin.kind === "input" && !["boolean", "file", "list"].includes(type.kind))
    .slice(0, NAMING_FIELDS);
}

export function isSearchedValue({ name, type, hidden, origin }: Field): boolean {
  if (hidden) return false;
  if (type.kind === "number") return origin.kind !== "builtIn" || name === "id";
  if (hasTrait(type, "moment")) return true;
  return type.kind === "text" ? !type.link : itemType(type).kind === "choice";
}

function treeOf(model: Model, entity: Entity, paths: readonly Path[]): Searched {
  const firsts = [...new Set(paths.flatMap((path) => path.slice(0, 1)))];
  const references = new Map<Field, Searched>();
  for (const field of firsts.filter(({ hidden, origin }) => !hidden && origin.kind !== "via")) {
    const target = targetOf(model, field);
    const onward = paths.filter(([first]) => first === field).map((path) => path.slice(1));
    if (target) references.set(field, treeOf(model, target, onward));
  }
  return { entity, values: firsts.filter(isSearchedValue), references };
}

/** Whether some search follows this reference backwards. */
export const isFollowed = (model: Model, field: Field): boolean => followedIn(model).has(field);

const followedIn = memoize((model: Model) => {
  const within = ({ references }: Searched): Field[] =>
    [...references].flatMap(([field, onward]) => [field, ...within(onward)]);
  return new Set([...model.entities.values()].flatMap((entity) => within(searchedOf(model, entity))));
});
