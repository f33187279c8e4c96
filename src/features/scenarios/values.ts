import { USER } from "../../expr/tree.ts";
import { booleanType, entityOf, recordType, type Type } from "../../expr/type.ts";
import { idsOf, isList, type Value } from "../../expr/value.ts";
import type { PayloadField } from "../../model/call.ts";
import { entityNamed, ownerNamed } from "../../model/lookup.ts";
import type { Model } from "../../model/model.ts";
import {
  type Actor,
  isCopy,
  isParts,
  type RecordRef,
  type ScenarioStep,
  type ScenarioValue,
  type ScenarioValues,
} from "../../model/scenario.ts";
import { byName } from "../examples/given.ts";
import { askedFields } from "../examples/steps.ts";

/** What the names in a step's values stand for. */
export type Receivers = ReadonlyMap<string, Receiver>;

type Receiver = PayloadField | { readonly type: Type; readonly members?: undefined };

export function receiversOf(model: Model, step: ScenarioStep): Receivers {
  switch (step.kind) {
    case "create":
      return entityNamed(model, step.entity).fields;
    case "update":
      return entityNamed(model, step.record.entity).fields;
    case "act":
      return askedFields(step.record ? ownerNamed(model, step.record.entity) : model.application, step.action);
    case "reply":
    case "receive": {
      const call = model.calls.get(step.call);
      return byName(call === undefined ? [] : call.kind === "inbound" ? call.receives : call.reply);
    }
    case "fail":
    case "delete":
    case "wait":
      return new Map();
  }
}

export function typeIn(receivers: Receivers, name: string): Type {
  const receiver = receivers.get(name);
  if (receiver === undefined) throw new Error(`A scenario gives a value for ${name}, which nothing receives`);
  return receiver.type;
}

export function partReceivers(model: Model, receivers: Receivers, name: string): Receivers {
  const members = receivers.get(name)?.members;
  if (members) return byName(members);
  const part = entityNamed(model, entityOf(typeIn(receivers, name)));
  return new Map<string, Receiver>([
    ...part.fields,
    ["id", { type: recordType(part.name) }],
    ["_delete", { type: booleanType }],
  ]);
}

/** Gives the record that takes another's place, or nothing if it is gone. */
type Replace = (record: RecordRef) => RecordRef | undefined;

/** Leaves out the values that name a record which is gone. Gives nothing if the step cannot do without one. */
export function replaceRecords(model: Model, step: ScenarioStep, replace: Replace): ScenarioStep | undefined {
  if (step.kind === "wait") return step;
  let result = step;
  if ("values" in result) {
    result = { ...result, values: replaceInValues(model, receiversOf(model, step), result.values, replace) };
  }
  if ("as" in result) {
    const as = replaceActor(result.as, replace);
    if (as === undefined) return undefined;
    result = { ...result, as };
  }
  if (!("record" in result) || result.record === undefined) return result;
  const record = replace(result.record);
  return record && { ...result, record };
}

/** Every record that the step names, its actor among them. */
export function recordsIn(model: Model, step: ScenarioStep): RecordRef[] {
  const records: RecordRef[] = [];
  replaceRecords(model, step, (record) => {
    records.push({ entity: record.entity, id: record.id });
    return record;
  });
  return records;
}

function replaceActor(actor: Actor, replace: Replace): Actor | undefined {
  if (actor.kind === "anyone") return actor;
  const record = replace(actor.kind === "person" ? { entity: USER, id: actor.id } : actor.link);
  if (record === undefined) return undefined;
  return actor.kind === "person" ? { ...actor, id: record.id } : { ...actor, link: { ...actor.link, ...record } };
}

function replaceInValues(model: Model, receivers: Receivers, values: ScenarioValues, replace: Replace): ScenarioValues {
  function replaced(name: string, value: ScenarioValue): ScenarioValue | undefined {
    if (isCopy(value)) {
      const record = replace(value.copy);
      return record && { copy: { ...value.copy, ...record } };
    }
    if (!isParts(value)) return replaceIds(typeIn(receivers, name), value, replace);
    const inner = partReceivers(model, receivers, name);
    const parts = value.parts.flatMap((part) => {
      const kept = replaceInValues(model, inner, part, replace);
      return "id" in part && !("id" in kept) ? [] : [kept];
    });
    return { parts };
  }
  return Object.fromEntries(
    Object.entries(values).flatMap(([name, value]) => {
      const kept = replaced(name, value);
      return kept === undefined ? [] : [[name, kept]];
    }),
  );
}

function replaceIds(type: Type, value: Value, replace: Replace): Value | undefined {
  const entity = entityOf(type);
  if (entity === undefined || value === null) return value;
  const ids = idsOf(value).flatMap((id) => replace({ entity, id })?.id ?? []);
  return isList(value) ? ids : ids[0];
}
