import type { Operation } from "../../expr/tree.ts";
import type { Entity } from "../../model/entity.ts";
import type { Model } from "../../model/model.ts";
import type { Term } from "../logic/term.ts";
import type { Context } from "./context.ts";
import type { Layout } from "./layout.ts";
import type { List, Scalar, Symbolic } from "./symbolic.ts";

export type Variables = ReadonlyMap<string, Symbolic>;

/** What an expression can ask of the data and the caller. */
export interface Environment {
  readonly context: Context;
  readonly model: Model;
  readonly layout: Layout;
  readonly me: Scalar;
  records(entity: Entity): List;
  field(entity: Entity, record: Term, name: string): Symbolic;
  old(entity: Entity, record: Term, name: string): Symbolic;
  readonly rights: {
    callerIs(role: string): Term;
    userIs(user: Term, role: string): Term;
    can(operation: Operation, entity: Entity, record: Term, field?: string): Term;
    holdsLink(entity: Entity, record: Term, name: string): Term;
  };
}
