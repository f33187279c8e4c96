import type { OwnFunction } from "../../expr/own-function.ts";
import { type Expr, type Operation, USER } from "../../expr/tree.ts";
import { emptyValue, idsOf, itemsOf, type Value } from "../../expr/value.ts";
import type { Answer, Variables, World } from "../../expr/world.ts";
import { entityNamed, fieldNamed, rolesHeld } from "../../model/lookup.ts";
import { ANYONE, MEMBER } from "../../model/permissions.ts";
import { everyRecord } from "../../plan/finders.ts";
import { inputsFor, listsEntity, type Pushdown, pushdownOf } from "../../plan/pushdown.ts";
import { VisibleRecords } from "../read/visible-records.ts";
import { compute } from "../storage/compute.ts";
import { Knowledge } from "./knowledge.ts";
import type { Workspace } from "./workspace.ts";

/**
 * A workspace as its caller may see it: what they may not read is empty, or is not there. Of a write under way, they
 * see only what they could work out for themselves. It decides no right to a stored record: the read path does.
 */
export class MaskedWorld implements World {
  readonly now: number;
  readonly timeZone: string;
  readonly me: number | null;
  protected readonly workspace: Workspace;
  /** How often a value has been withheld. */
  protected withheld = 0;
  protected readonly stored: VisibleRecords;
  #knowledge: Promise<Knowledge | undefined> | undefined;

  constructor(workspace: Workspace) {
    this.now = workspace.now;
    this.timeZone = workspace.timeZone;
    this.me = workspace.me;
    this.workspace = workspace;
    this.stored = new VisibleRecords(workspace.context);
  }

  #known(): Promise<Knowledge | undefined> {
    this.#knowledge ??= Knowledge.of(this.workspace);
    return this.#knowledge;
  }

  async mayRead(entityName: string, id: number, name?: string): Promise<boolean> {
    const { workspace } = this;
    if (workspace.context.caller.trusted) return true;
    const entity = entityNamed(workspace.model, entityName);
    const knowledge = await this.#known();
    if (knowledge === undefined) return this.stored.has(entity, id, name);
    // Loading locks the record, so it cannot change between the look at the right and the look at the value.
    await workspace.cache.find(entity, id);
    // A new record may be a draft that no query can find, so its grants are evaluated.
    const hasRight = knowledge.isNew(entity, id)
      ? await workspace.can("read", entityName, id, name)
      : await knowledge.hadRight(entity, id, name);
    if (!hasRight) return false;
    // Of a list, each record is judged for itself.
    return name === undefined || fieldNamed(entity, name).origin.kind === "via" || knowledge.knows(entity, id, name);
  }

  /** Of a write under way, whose lists the read path knows nothing of. */
  async #readableAmong(entityName: string, ids: readonly number[]): Promise<number[]> {
    const entity = entityNamed(this.workspace.model, entityName);
    await this.workspace.cache.load(entity, ids);
    await (await this.#known())?.prepare(entity, ids);
    const readable: number[] = [];
    for (const id of ids) if (await this.mayRead(entityName, id)) readable.push(id);
    return readable;
  }

  async #masked(entityName: string, id: number, name: string, moment: "field" | "oldField"): Promise<Value> {
    const { workspace } = this;
    const entity = entityNamed(workspace.model, entityName);
    const field = fieldNamed(entity, name);
    let value: Value | undefined;
    if (workspace.context.caller.trusted) value = await workspace[moment](entityName, id, name);
    else if (workspace.provenance === undefined) value = await this.stored.value(entity, id, field);
    else if (await this.mayRead(entityName, id, name)) {
      value = await workspace[moment](entityName, id, name);
      if (field.origin.kind === "via") value = await this.#readableAmong(field.origin.entity, idsOf(value));
    }
    if (value === undefined) this.withheld++;
    return value ?? emptyValue(field.type);
  }

  field(entity: string, id: number, name: string): Promise<Value> {
    return this.#masked(entity, id, name, "field");
  }

  oldField(entity: string, id: number, name: string): Promise<Value> {
    return this.#masked(entity, id, name, "oldField");
  }

  async records(entity: string): Promise<number[]> {
    const { workspace } = this;
    if (workspace.provenance) return this.#readableAmong(entity, await workspace.records(entity));
    return idsOf(await workspace.lookUp(everyRecord(entityNamed(workspace.model, entity)), new Map(), "caller"));
  }

  async hasRole(user: number, role: string): Promise<boolean> {
    if (role === ANYONE || role === MEMBER || user === this.me) return this.workspace.hasRole(user, role);
    return rolesHeld(this.workspace.model, itemsOf(await this.field(USER, user, "roles")).map(String)).has(role);
  }

  can(operation: Operation, entity: string, id: number, field: string | undefined): Answer<boolean> {
    return this.workspace.can(operation, entity, id, field);
  }

  holds(entity: string, id: number, link: string): Promise<boolean> {
    return this.workspace.holds(entity, id, link);
  }

  async tellsId(entity: string, id: number): Promise<boolean> {
    return (await this.#known())?.knowsId(entityNamed(this.workspace.model, entity), id) ?? true;
  }

  invoke(own: OwnFunction, args: readonly Value[]): Promise<Value> {
    return this.workspace.invoke(own, args);
  }

  setting(name: string): string | null {
    return this.workspace.setting(name);
  }

  shortcut(expr: Expr, variables: Variables): Answer<Value> | undefined {
    const { model, provenance } = this.workspace;
    const pushdown = pushdownOf(model, expr);
    // SQL would judge by the rights that the write gives, so short lists are walked record by record.
    if (pushdown === undefined || (provenance && !listsEntity(pushdown.expr))) return undefined;
    return this.#query(pushdown, variables);
  }

  async #query(pushdown: Pushdown, variables: Variables): Promise<Value> {
    const inputs = await inputsFor(pushdown, this, variables);
    const knowledge = await this.#known();
    return knowledge === undefined || knowledge.mayQuery(pushdown)
      ? this.workspace.lookUp(pushdown.expr, inputs, "caller")
      : compute(knowledge.committed, pushdown.expr, inputs, "caller");
  }
}
