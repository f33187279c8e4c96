import { type Expr, type Operation, USER } from "../../expr/tree.ts";
import { emptyValue, idsOf, type Value } from "../../expr/value.ts";
import type { Answer, Variables, World } from "../../expr/world.ts";
import { entityNamed, fieldNamed } from "../../model/lookup.ts";
import { ANYONE, MEMBER } from "../../model/permissions.ts";
import { pushdownOf } from "./pushdown.ts";
import { inputsFor, Workspace } from "./workspace.ts";

/** A workspace as its caller may see it: what they may not read is empty, or is not there. */
export class Sight implements World {
  readonly now: number;
  readonly timeZone: string;
  readonly me: number | null;
  protected readonly workspace: Workspace;
  /** The data without the write under way, so that a write that will be refused cannot lend its caller a right. */
  readonly #committed: Workspace;

  constructor(workspace: Workspace) {
    const { context } = workspace;
    this.now = workspace.now;
    this.timeZone = workspace.timeZone;
    this.me = workspace.me;
    this.workspace = workspace;
    const inTransaction = context.connection !== context.app.database;
    this.#committed = inTransaction ? new Workspace({ ...context, connection: context.app.database }) : workspace;
  }

  async #mayRead(entity: string, id: number, field?: string): Promise<boolean> {
    const { workspace } = this;
    if (workspace.context.caller.trusted) return true;
    if (!(await workspace.can("read", entity, id, field))) return false;
    if (this.#committed === workspace || workspace.cache.isNew(entityNamed(workspace.model, entity), id)) return true;
    return this.#committed.can("read", entity, id, field);
  }

  async #readableAmong(entity: string, ids: readonly number[]): Promise<number[]> {
    const readable: number[] = [];
    for (const { id } of await this.workspace.cache.load(entityNamed(this.workspace.model, entity), ids)) {
      if (await this.#mayRead(entity, id)) readable.push(id);
    }
    return readable;
  }

  async #masked(entity: string, id: number, name: string, read: () => Answer<Value>): Promise<Value> {
    const { origin, type } = fieldNamed(entityNamed(this.workspace.model, entity), name);
    if (!(await this.#mayRead(entity, id, name))) return emptyValue(type);
    const value = await read();
    return origin.kind === "via" ? this.#readableAmong(origin.entity, idsOf(value)) : value;
  }

  field(entity: string, id: number, name: string): Promise<Value> {
    return this.#masked(entity, id, name, () => this.workspace.field(entity, id, name));
  }

  oldField(entity: string, id: number, name: string): Promise<Value> {
    return this.#masked(entity, id, name, () => this.workspace.oldField(entity, id, name));
  }

  async records(entity: string): Promise<number[]> {
    return this.#readableAmong(entity, await this.workspace.records(entity));
  }

  async hasRole(user: number, role: string): Promise<boolean> {
    const known = role === ANYONE || role === MEMBER || user === this.me || (await this.#mayRead(USER, user, "roles"));
    return known && this.workspace.hasRole(user, role);
  }

  can(operation: Operation, entity: string, id: number, field: string | undefined): Promise<boolean> {
    return this.workspace.can(operation, entity, id, field);
  }

  setting(name: string): string | null {
    return this.workspace.setting(name);
  }

  shortcut(expr: Expr, variables: Variables): Promise<Value> | undefined {
    const pushdown = pushdownOf(this.workspace.model, expr);
    if (pushdown === undefined) return undefined;
    return inputsFor(pushdown, this, variables).then((inputs) =>
      this.workspace.lookUp(pushdown.expr, inputs, "caller"),
    );
  }
}
