import type { Json, JsonObject } from "../../../expr/json.ts";
import { entityOf } from "../../../expr/type.ts";
import type { EntityView, FieldView } from "../../../protocol/app.ts";
import { entityNamedIn } from "../../../protocol/field-path.ts";
import { idOf, isList, isObject, itemsOf, referenceTitle, valueAt } from "../../data/record-json.ts";
import { randomKey } from "../../data/request.ts";

/** A record, or one of its parts, as it stands in a form. */
export interface Draft {
  /** Names it for as long as the form is open, whether or not it has an id. */
  readonly key: string;
  /** As it was read. Absent for a new one. */
  readonly original?: JsonObject;
  /**
   * Only what the person set, so that the server's defaults apply to the rest. A reference is `{id, _title}` and a
   * file its description, so that both can be shown.
   */
  readonly values: ReadonlyMap<string, Json>;
  readonly parts: readonly Part[];
}

export interface Part extends Draft {
  /** The `via` field that lists it. */
  readonly field: string;
  readonly removed?: boolean;
}

export const ROOT = "root";

export const partKey = (list: string, id: number | undefined, parent = ROOT): string => `${parent} ${list} ${id}`;

/** Those of the entity that a list holds. */
export const fieldsInList = (entities: readonly EntityView[], list: FieldView | undefined): readonly FieldView[] =>
  (list && entityNamedIn(entities, entityOf(list.type))?.fields) ?? [];

export function draftOf(
  entities: readonly EntityView[],
  original: JsonObject | undefined,
  fields: readonly FieldView[],
  values: Iterable<readonly [string, Json]> = [],
): Draft {
  const partsOf = (holder: JsonObject | undefined, from: readonly FieldView[], parent: string): Part[] =>
    from
      .filter((list) => list.via?.part)
      .flatMap((list) =>
        itemsOf(valueAt(holder, list.name))
          .filter(isObject)
          .map((part): Part => {
            const key = partKey(list.name, idOf(part), parent);
            const parts = partsOf(part, fieldsInList(entities, list), key);
            return { key, field: list.name, original: part, values: new Map(), parts };
          }),
      );
  return { key: ROOT, original, values: new Map(values), parts: partsOf(original, fields, ROOT) };
}

/** The draft and the parts that are still in it, however deep. */
export const draftsIn = (draft: Draft): Draft[] => [
  draft,
  ...draft.parts.filter(({ removed }) => !removed).flatMap(draftsIn),
];

/** The parts that do not hold the change stay the same objects, and so need no drawing again. */
function changedAt<Held extends Draft>(draft: Held, key: string, change: (found: Draft) => Partial<Draft>): Held {
  if (draft.key === key) return { ...draft, ...change(draft) };
  const parts = draft.parts.map((part) => changedAt(part, key, change));
  return parts.every((part, index) => part === draft.parts[index]) ? draft : { ...draft, parts };
}

export const withValue = (draft: Draft, key: string, field: string, value: Json): Draft =>
  changedAt(draft, key, ({ values }) => ({ values: new Map(values).set(field, value) }));

export const withNewPart = (draft: Draft, parent: string, field: string): Draft =>
  changedAt(draft, parent, ({ parts }) => ({
    parts: [...parts, { key: randomKey(), field, values: new Map(), parts: [] }],
  }));

export const withoutPart = (draft: Draft, parent: string, key: string): Draft =>
  changedAt(draft, parent, ({ parts }) => ({
    parts: parts
      .filter((part) => part.key !== key || part.original !== undefined)
      .map((part) => (part.key === key ? { ...part, removed: true } : part)),
  }));

export const isEdited = (part: Part): boolean =>
  part.original === undefined || part.values.size > 0 || part.parts.some((inner) => inner.removed || isEdited(inner));

/** The same typing, on top of a newer copy of the record. An edited part that has been deleted since is now a new one. */
export function rebased(
  entities: readonly EntityView[],
  draft: Draft,
  current: JsonObject,
  fields: readonly FieldView[],
): Draft {
  const listOf = (part: Part, from: readonly FieldView[]): FieldView | undefined =>
    from.find(({ name }) => name === part.field);

  function asNew({ original, ...part }: Part, from: readonly FieldView[]): Part {
    const list = listOf(part, from);
    const own = fieldsInList(entities, list);
    const stored = own.flatMap((field): [string, Json][] => {
      const value = heldValue(field, original);
      // A deleted part has taken its files with it.
      const isGiven = field.creatable && !field.via && field.name !== list?.via?.field && field.type.kind !== "file";
      return value === undefined || !isGiven ? [] : [[field.name, value]];
    });
    const parts = part.parts.filter(({ removed }) => !removed).map((inner) => asNew(inner, own));
    return { ...part, values: new Map([...stored, ...part.values]), parts };
  }

  function merged<Held extends Draft>(typed: Held, fresh: Draft, from: readonly FieldView[]): Held {
    const kept = fresh.parts.map((part) => {
      const mine = typed.parts.find(({ key }) => key === part.key);
      return mine ? merged(mine, part, fieldsInList(entities, listOf(part, from))) : part;
    });
    const added = typed.parts
      .filter((part) => !part.removed && isEdited(part) && !kept.some(({ key }) => key === part.key))
      .map((part) => asNew(part, from));
    return { ...typed, original: fresh.original, parts: [...kept, ...added] };
  }

  return merged(draft, draftOf(entities, current, fields), fields);
}

/** A field of a record from the server, in the form in which a draft holds it. */
export function heldValue(field: FieldView, record: JsonObject | undefined): Json | undefined {
  const value = valueAt(record, field.name);
  if (record === undefined || value === undefined || value === null || !entityOf(field.type)) return value;
  const titled = (reference: Json): Json => {
    const title = referenceTitle(record, field.name, reference);
    return { id: idOf(reference) ?? null, ...(title !== undefined && { _title: title }) };
  };
  return isList(value) ? value.map(titled) : titled(value);
}
