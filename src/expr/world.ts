import type { OwnFunction } from "./own-function.ts";
import type { Expr, Operation } from "./tree.ts";
import type { Value } from "./value.ts";

export type Answer<T> = T | Promise<T>;
export type Variables = ReadonlyMap<string, Value>;

/** Everything outside an expression that it can ask about. A world in memory answers at once; a database, later. */
export interface World {
  readonly now: number;
  readonly timeZone: string;
  readonly me: number | null;
  setting(name: string): string | null;
  /** Any field, computed ones included. Lists of records are in order of id. Empty if there is no such record. */
  field(entity: string, id: number, name: string): Answer<Value>;
  oldField(entity: string, id: number, name: string): Answer<Value>;
  /** In order of id. */
  records(entity: string): Answer<readonly number[]>;
  hasRole(user: number, role: string): Answer<boolean>;
  can(operation: Operation, entity: string, id: number, field: string | undefined): Answer<boolean>;
  holds(entity: string, id: number, link: string): Answer<boolean>;
  /** Told of each `random`, whose value a preview must not show: the real write will draw another. */
  noteRandom?(): void;
  /** Asked before a record becomes a number, which is empty if the answer is no. */
  tellsId?(entity: string, id: number): Answer<boolean>;
  /** Fails with `FunctionFailed`. */
  invoke(own: OwnFunction, args: readonly Value[]): Answer<Value>;
  /**
   * Offered every `query` and `in` node before the evaluator walks its list, so that a database can answer
   * without handing over each record. `undefined` declines.
   */
  shortcut?(expr: Expr, variables: Variables): Answer<Value> | undefined;
  /** Awaited now and then in a long evaluation, so that a server can answer others meanwhile. */
  pause?(): Promise<void> | undefined;
}

function noData(): never {
  throw new Error("An expression asked for data where there is none");
}

/** For an expression that is known to read nothing but what is given here. */
export const worldOf = (given: Partial<World> & Pick<World, "timeZone">): World => ({
  now: 0,
  me: null,
  setting: noData,
  field: noData,
  oldField: noData,
  records: noData,
  hasRole: noData,
  can: noData,
  holds: noData,
  invoke: noData,
  ...given,
});
