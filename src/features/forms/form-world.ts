import type { Context } from "../../engine/context/context.ts";
import { mayReadSome } from "../../engine/read/criteria.ts";
import { yieldIfDue } from "../../engine/scheduling/time-slice.ts";
import { MaskedWorld } from "../../engine/workspace/masked-world.ts";
import { Workspace } from "../../engine/workspace/workspace.ts";
import type { Command } from "../../engine/write/command.ts";
import { type Part, pathOf, sortInput } from "../../engine/write/input.ts";
import { findVisible, requireGrant, requireSignIn } from "../../engine/write/permission.ts";
import { allOf } from "../../expr/build.ts";
import { evaluate } from "../../expr/evaluate.ts";
import type { InputObject } from "../../expr/json.ts";
import { type Expr, THIS } from "../../expr/tree.ts";
import { emptyValue, InvalidValue, idsOf, isEmpty, unlessInvalid, type Value } from "../../expr/value.ts";
import { valueFromInput } from "../../expr/value-types.ts";
import { someNode } from "../../expr/walk.ts";
import type { Answer, Variables } from "../../expr/world.ts";
import type { Entity } from "../../model/entity.ts";
import type { Field } from "../../model/field.ts";
import { append, entityNamed, fieldNamed } from "../../model/lookup.ts";
import { readsOwnField } from "../../model/rule-inputs.ts";
import { fieldRead } from "../../model/storage.ts";
import type { Transition } from "../../model/workflow.ts";
import { conditionsIn } from "../../plan/transitions.ts";
import { planOf } from "../../plan/write-plan.ts";
import type { FormDraft } from "../../protocol/wire.ts";

/** One record in a form. */
export interface FormRecord {
  readonly entity: Entity;
  /** Negative for a record that does not exist yet. */
  readonly id: number;
  /** `""`, or `lines.0.` for a part. */
  readonly path: string;
  readonly typed: Map<string, Value>;
  readonly deleted: boolean;
  /** By the field that lists them. */
  readonly parts: Map<string, FormRecord[]>;
}

export function commandFor(entity: Entity, { id, action, values }: FormDraft): Command {
  if (id === undefined) return { kind: "create", entity, values };
  return action === undefined ? { kind: "update", entity, id, values } : { kind: "act", entity, id, action, values };
}

/**
 * What the caller can see, with a form's contents laid over it. Defaults and computed fields are worked out from
 * that alone, so a form that could never be saved still tells them nothing that is hidden.
 */
export class FormWorld extends MaskedWorld {
  readonly #laid = new Map<string, FormRecord>();
  /** The lists in which the form has parts. */
  readonly #lists = new Set<Field>();
  /** Once the form is laid, a computed value is worked out once, however many parts read it. */
  #computed: Map<string, { readonly value: Value; readonly withheld: number }> | undefined;
  /** The fields of new records whose defaults come from `random`, and so have no value until they are saved. */
  readonly #undrawn = new Set<string>();
  /** Those whose defaults read something hidden, and so may come out otherwise when they are saved. */
  readonly #unsure = new Set<string>();
  /** How often a value has come from `random`. */
  #draws = 0;
  #lastNewId = 0;

  static async of(
    context: Context,
    entity: Entity,
    draft: FormDraft,
  ): Promise<{ form: FormWorld; record: FormRecord }> {
    requireSignIn(context.caller, commandFor(entity, draft));
    if (draft.id === undefined) requireGrant(context.caller, entity, "create");
    const form = new FormWorld(new Workspace(context));
    // An action may ask for values that are no fields. They cannot change what the record shows.
    const entries = Object.entries(draft.values).filter(
      ([name]) => draft.action === undefined || entity.fields.has(name),
    );
    const record = await form.#lay(entity, draft.id, Object.fromEntries(entries), "");
    form.#computed = new Map();
    return { form, record };
  }

  /** Gives new records the first states that the real write has chosen, by their paths. */
  takeStates(stateAt: (path: string) => unknown): void {
    for (const { id, entity, path, typed } of this.#laid.values()) {
      const state = stateAt(path);
      if (id < 0 && entity.states.length > 0 && typeof state === "string") typed.set("state", state);
    }
    this.#computed?.clear();
  }

  noteRandom(): void {
    this.#draws++;
    this.withheld++;
  }

  /** Lets other requests in, and throws if the client has left. */
  async #pause(): Promise<void> {
    await yieldIfDue();
    this.workspace.context.app.requester?.signal.throwIfAborted();
  }

  recordAt(path: string): FormRecord | undefined {
    return [...this.#laid.values()].find((record) => record.path === path);
  }

  /** Empty where the expression overflows, as it well may halfway through a number. */
  async valueOn(record: FormRecord, expr: Expr): Promise<Value> {
    try {
      return await evaluate(expr, this, new Map([[THIS, record.id]]));
    } catch (error) {
      if (error instanceof InvalidValue) return emptyValue(expr.type);
      throw error;
    }
  }

  /** Empty where it would be worked out from something that is hidden, and so be wrong. */
  async shownValue(entity: Entity, id: number, name: string): Promise<Value> {
    const before = this.withheld;
    const value = await this.field(entity.name, id, name);
    return this.withheld === before ? value : emptyValue(fieldNamed(entity, name).type);
  }

  async #lay(
    entity: Entity,
    existing: number | undefined,
    input: InputObject,
    path: string,
    parent?: [string, number],
  ): Promise<FormRecord> {
    const { workspace } = this;
    const { id: _id, _version, _delete, ...values } = input;
    const id = existing === undefined ? --this.#lastNewId : (await findVisible(workspace, entity, existing)).id;
    const typed = new Map<string, Value>(existing === undefined ? workspace.blankValues(entity) : []);
    const record: FormRecord = { entity, id, path, typed, deleted: _delete === true, parts: new Map() };
    this.#laid.set(`${entity.name}#${id}`, record);

    const { given, parts } = sortInput(workspace.model, entity, values);
    if (parent) typed.set(...parent);
    for (const [field, value] of given) {
      if (field.origin.kind !== "input") continue;
      const parsed = unlessInvalid(() => valueFromInput(field.type, value, this.timeZone));
      typed.set(field.name, parsed === undefined ? emptyValue(field.type) : parsed);
    }
    if (existing === undefined)
      await this.#draft(record, new Set([...given.keys()].map(({ name }) => name)).add(parent?.[0] ?? ""));
    for (const part of parts) await this.#layPart(record, part);
    return record;
  }

  /** The steps of the entity's plan that give a new record its values, before any parts are there. */
  async #draft(record: FormRecord, given: ReadonlySet<string>): Promise<void> {
    const { steps, rows } = planOf(this.workspace.model, record.entity, "create");
    for (const step of steps) {
      if (step.kind === "chooseFirstRow" && record.entity.states.length > 0) await this.#pickFirstState(record, rows);
      if (step.kind !== "default" || given.has(step.field.name)) continue;
      const [{ name, type }, draws, withheld] = [step.field, this.#draws, this.withheld];
      const value = await this.valueOn(record, step.value);
      if (this.withheld > withheld || this.#searchesHidden(record, step.value))
        this.#unsure.add(`${record.id}.${name}`);
      if (this.#draws > draws) this.#undrawn.add(`${record.id}.${name}`);
      record.typed.set(name, this.#draws > draws ? emptyValue(type) : value);
    }
  }

  /** As for the voucher with a code. A search by a field that is left empty is taken to find nothing. */
  #searchesHidden({ entity, typed }: FormRecord, expr: Expr): boolean {
    const { model, context } = this.workspace;
    const isHidden = (part: Expr): boolean =>
      part.kind === "records" && !mayReadSome(context, entityNamed(model, part.entity));
    const isLeftEmpty = ({ name, origin }: Field): boolean =>
      origin.kind === "input" && isEmpty(typed.get(name) ?? null) && readsOwnField(entity, expr, name);
    return someNode(expr, isHidden) && ![...entity.fields.values()].some(isLeftEmpty);
  }

  /** If no row holds yet, the form is shown as for the first. */
  async #pickFirstState(record: FormRecord, rows: readonly Transition[]): Promise<void> {
    for (const row of rows) {
      record.typed.set("state", row.to ?? null);
      if ((await this.valueOn(record, allOf(conditionsIn([row])))) === true) return;
    }
    record.typed.set("state", rows[0]?.to ?? null);
  }

  async #layPart(parent: FormRecord, part: Part): Promise<void> {
    const { entity, input, list, parentField } = part;
    const id = input.id === undefined || input.id === null ? undefined : this.#idIn(entity, input);
    const record = await this.#lay(entity, id, input, `${parent.path}${pathOf(part)}.`, [parentField.name, parent.id]);
    append(parent.parts, list.name, record);
    this.#lists.add(list);
    await this.#pause();
  }

  #idIn(entity: Entity, input: InputObject): number {
    return Number(valueFromInput(fieldNamed(entity, "id").type, input.id ?? null, this.timeZone));
  }

  override async field(entityName: string, id: number, name: string): Promise<Value> {
    await this.#pause();
    const record = this.#laid.get(`${entityName}#${id}`);
    if (record === undefined) return super.field(entityName, id, name);
    const { origin, type } = fieldNamed(entityNamed(this.workspace.model, entityName), name);
    if (origin.kind === "computed") return this.#computedValue(record, name, origin.expr);
    if (this.#undrawn.has(`${id}.${name}`)) this.noteRandom();
    if (this.#unsure.has(`${id}.${name}`)) this.withheld++;
    const typed = record.typed.get(name);
    if (typed !== undefined) return typed;
    const stored = id < 0 ? emptyValue(type) : await super.field(entityName, id, name);
    const parts = record.parts.get(name);
    if (parts === undefined) return stored;
    const ids = new Set([...idsOf(stored), ...parts.map((part) => part.id)]);
    for (const part of parts) if (part.deleted) ids.delete(part.id);
    return [...ids];
  }

  async #computedValue(record: FormRecord, name: string, expr: Expr): Promise<Value> {
    const [key, before] = [`${record.entity.name}#${record.id}.${name}`, this.withheld];
    const known = this.#computed?.get(key);
    const value = known ? known.value : await this.valueOn(record, expr);
    if (known) this.withheld += known.withheld;
    else this.#computed?.set(key, { value, withheld: this.withheld - before });
    return value;
  }

  /** The database knows nothing of the form, so a query that goes through its parts is walked here. */
  override shortcut(expr: Expr, variables: Variables): Answer<Value> | undefined {
    const { model } = this.workspace;
    const throughParts = (part: Expr): boolean => {
      if (part.kind !== "field") return false;
      const field = fieldRead(model, part);
      if (field.origin.kind === "computed")
        return field.type.kind === "list" && someNode(field.origin.expr, throughParts);
      return this.#lists.has(field);
    };
    return someNode(expr, throughParts) ? undefined : super.shortcut(expr, variables);
  }
}
