import { andThen, inTurn } from "../../expr/answer.ts";
import { type Input, type InputObject, isInputList, isInputObject } from "../../expr/json.ts";
import { entityOf, itemType } from "../../expr/type.ts";
import { emptyValue, InvalidValue, idsOf, itemsOf, type Value } from "../../expr/value.ts";
import { hasTrait, valueFromInput } from "../../expr/value-types.ts";
import type { Answer } from "../../expr/world.ts";
import { type Message, msg } from "../../messages/message.ts";
import type { Entity } from "../../model/entity.ts";
import type { Field } from "../../model/field.ts";
import { append, entityNamed } from "../../model/lookup.ts";
import type { Model } from "../../model/model.ts";
import { partsOf } from "../../plan/references.ts";
import { type Fault, fault, refuseAny } from "../context/refusal.ts";
import { attachmentFault } from "../storage/attachments.ts";
import { invalidValue, refuseOverlong, storable } from "../storage/field-values.ts";
import { fileLock } from "../storage/stored-file.ts";
import type { Entry } from "../workspace/record-cache.ts";
import type { Workspace } from "../workspace/workspace.ts";

/** A request's body, sorted into the record's own fields and its nested parts. */
export interface Submission {
  readonly given: ReadonlyMap<Field, Input>;
  readonly parts: readonly Part[];
}

export interface Part {
  /** The parent's field that lists it. */
  readonly list: Field;
  readonly index: number;
  readonly entity: Entity;
  readonly parentField: Field;
  readonly input: InputObject;
}

/** `lines.0` */
export const pathOf = ({ list, index }: Part): string => `${list.name}.${index}`;

export function sortInput(model: Model, entity: Entity, input: InputObject): Submission {
  const given = new Map<Field, Input>();
  const parts: Part[] = [];
  const faults: Fault[] = [];
  for (const [name, value] of Object.entries(input)) {
    const field = entity.fields.get(name);
    const kind = field && partsOf(model, field);
    if (field === undefined) faults.push(unknownField(entity, name));
    else if (kind === undefined) given.set(field, value);
    else if (isInputList(value) && value.every(isInputObject)) {
      const { entity: partEntity, parentField } = kind;
      value.forEach((item, index) => {
        parts.push({ entity: partEntity, parentField, list: field, index, input: item });
      });
    } else if (value !== null) faults.push(invalidValue(field, msg("value.records")));
  }
  refuseAny(faults.slice(0, MOST_UNKNOWN_FIELDS));
  return { given, parts };
}

const MOST_UNKNOWN_FIELDS = 20;
const LONGEST_ECHO = 80;

export function unknownField(entity: Entity, name: string): Fault {
  const shown = name.slice(0, LONGEST_ECHO).toWellFormed();
  return fault("UNKNOWN_FIELD", msg("write.unknownField", { entity, name: shown }), shown);
}

/** The values that fit their fields, and a fault for each of the others. `current` is the record being changed. */
export function readValues(
  workspace: Workspace,
  given: ReadonlyMap<Field, Input>,
  current?: Entry,
): Answer<{ values: Map<string, Value>; faults: Fault[] }> {
  const values = new Map<string, Value>();
  const faults: Fault[] = [];
  const reject = (field: Field, error: unknown): void => {
    if (!(error instanceof InvalidValue)) throw error;
    faults.push(invalidValue(field, error.reason));
  };
  const read = ([field, input]: readonly [Field, Input]): Answer<unknown> => {
    try {
      const value = valueGiven(field, input, workspace.timeZone);
      if (value === null || !isPointer(field)) return values.set(field.name, value);
      return requireVisibleTarget(workspace, field, value, current).then(
        () => values.set(field.name, value),
        (error) => reject(field, error),
      );
    } catch (error) {
      return reject(field, error);
    }
  };
  const reading = andThen(loadNewTargets(workspace, given, current), () => inTurn([...given], read));
  return andThen(reading, () => ({ values, faults }));
}

function valueGiven(field: Field, input: Input, timeZone: string): Value {
  refuseOverlong(field, input);
  return storable(field, input === null ? emptyValue(field.type) : valueFromInput(field.type, input, timeZone));
}

/** The records that the input gives to single references, which do not hold them yet. Together, they take one round trip. */
function loadNewTargets(
  { model, cache }: Workspace,
  given: ReadonlyMap<Field, Input>,
  current?: Entry,
): Answer<unknown> {
  const targets = new Map<Entity, number[]>();
  for (const [{ name, type }, input] of given) {
    const isId = type.kind === "record" && typeof input === "number" && Number.isSafeInteger(input);
    if (isId && current?.values.get(name) !== input) append(targets, entityNamed(model, type.entity), input);
  }
  const loads = [...targets].map(([entity, ids]) => cache.load(entity, ids));
  return loads.some((load) => load instanceof Promise) && Promise.all(loads);
}

const isPointer = ({ type }: Field): boolean => hasTrait(itemType(type), "pointer");

/** A caller can point only to records and files that exist for them, or leave in place those they see there. */
async function requireVisibleTarget(workspace: Workspace, field: Field, value: Value, current?: Entry): Promise<void> {
  const target = entityOf(field.type);
  const seen =
    current?.entity.fields.has(field.name) &&
    (await workspace.can("read", current.entity.name, current.id, field.name));
  const kept = new Set(seen ? itemsOf(current?.values.get(field.name) ?? null) : []);

  if (target === undefined) {
    if (kept.has(value)) return;
    await workspace.lock([fileLock(String(value))]);
    const problem = await attachmentFault(workspace.context, field, String(value));
    if (problem !== undefined) throw new InvalidValue(problem);
    return;
  }

  const entity = entityNamed(workspace.model, target);
  const added = idsOf(value).filter((id) => !kept.has(id));
  const found = await workspace.cache.load(entity, added);
  let visible = found.length === added.length;
  for (const { id, phase } of found)
    visible &&= phase === "live" && (await workspace.can("read", target, id, undefined));
  if (!visible) throw new InvalidValue(noSuchTarget(entity));
}

/** The same whether the record is missing or hidden. */
export const noSuchTarget = (entity: Entity): Message => msg("value.target", { entity });

export function namesOnlyParts(model: Model, entity: Entity, input: InputObject): boolean {
  const isList = (field: Field | undefined): boolean => field !== undefined && partsOf(model, field) !== undefined;
  return (
    Object.keys(input).every((name) => isList(entity.fields.get(name))) &&
    Object.values(input).some((parts) => isInputList(parts) && parts.length > 0)
  );
}
