import { fieldOf, literal } from "../../expr/build.ts";
import { type Expr, USER } from "../../expr/tree.ts";
import { datetimeType, recordType, textType } from "../../expr/type.ts";
import type { Person, Sending, Step, StepCommand } from "../../model/examples.ts";
import { entityNamed, fieldNamed } from "../../model/lookup.ts";
import type { Model } from "../../model/model.ts";
import {
  type Actor,
  type FieldRef,
  isCopy,
  isParts,
  type RecordRef,
  type ScenarioPerson,
  type ScenarioStep,
  type ScenarioValues,
} from "../../model/scenario.ts";
import { askableFields } from "../accounts/registration/required-fields.ts";
import { byName } from "../examples/given.ts";
import { personName } from "./names.ts";
import { partReceivers, type Receivers, receiversOf, typeIn } from "./values.ts";

// A scenario is played as the example that it would be if it were written down.

/** A step whose wait has a known end. */
export type TimedStep = Exclude<ScenarioStep, { kind: "wait" }> | { readonly kind: "wait"; readonly until: number };

export function examplePerson(model: Model, { roles, values = {} }: ScenarioPerson, id: number): Person {
  const given = sendings(model, byName(askableFields(model)), values).filter((one) => "value" in one);
  return { name: personName(model, id), roles, values: given, line: 0 };
}

export const exampleStep = (model: Model, step: TimedStep): Step => ({
  as: "as" in step ? exampleActor(model, step.as) : { kind: "application" },
  does: commandOf(model, step),
  expect: [],
  text: "",
  line: 0,
});

export function exampleActor(model: Model, actor: Actor): Step["as"] {
  if (actor.kind === "holder") return { kind: "holder", name: "", link: fieldExpr(model, actor.link) };
  return actor.kind === "person" ? { kind: "person", name: personName(model, actor.id) } : actor;
}

export const personRef = (id: number): RecordRef => ({ entity: USER, id });

const recordExpr = ({ entity, id }: RecordRef): Expr => literal(recordType(entity), id);

const fieldExpr = (model: Model, place: FieldRef): Expr =>
  fieldOf(recordExpr(place), fieldNamed(entityNamed(model, place.entity), place.field));

function commandOf(model: Model, step: TimedStep): StepCommand {
  const values = "values" in step ? sendings(model, receiversOf(model, step), step.values) : [];
  switch (step.kind) {
    case "create":
      return { kind: "create", entity: step.entity, values };
    case "update":
      return { kind: "update", record: recordExpr(step.record), values };
    case "delete":
      return { kind: "delete", record: recordExpr(step.record) };
    case "act":
      return step.record
        ? { kind: "act", action: step.action, record: recordExpr(step.record), values }
        : { kind: "actOnApplication", action: step.action, values };
    case "wait":
      return { kind: "waitUntil", moment: literal(datetimeType, step.until) };
    case "reply":
    case "fail":
    case "receive":
      return { kind: step.kind, call: step.call, values };
  }
}

const sendings = (model: Model, receivers: Receivers, values: ScenarioValues): Sending[] =>
  Object.entries(values).map(([name, value]) => {
    const type = typeIn(receivers, name);
    if (isCopy(value)) return { name, value: fieldExpr(model, value.copy) };
    if (!isParts(value)) return { name, value: literal(type.kind === "file" ? textType : type, value) };
    const inner = partReceivers(model, receivers, name);
    return { name, parts: value.parts.map((part) => sendings(model, inner, part)) };
  });
