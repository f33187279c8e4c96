import type { ObservedRequest } from "../../engine/context/application.ts";
import type { Caller } from "../../engine/context/caller.ts";
import { asRefusal } from "../../engine/context/refusal.ts";
import { allOf, node, thisRecord } from "../../expr/build.ts";
import { evaluate } from "../../expr/evaluate.ts";
import { type Expr, THIS } from "../../expr/tree.ts";
import { booleanType } from "../../expr/type.ts";
import { idsOf, type Value } from "../../expr/value.ts";
import { isGranted } from "../../model/access.ts";
import { entityNamed, memoize } from "../../model/lookup.ts";
import type { Model } from "../../model/model.ts";
import type { Invariant, NeverPromise } from "../../model/permissions.ts";
import type { Actor, Breach } from "../../model/scenario.ts";
import { recordsWhere } from "../../plan/finders.ts";
import type { ExampleRunner } from "../examples/example-runner.ts";

// Only what certainly breaks a promise is a breach. The routes round one are left to the checker.

const forbiddenRecords = memoize(({ entity, where }: Invariant): Expr => recordsWhere(entity, where));

/** The first record that each `be` row forbids. */
export async function forbiddenNow(runner: ExampleRunner, invariants: readonly Invariant[]): Promise<Breach[]> {
  const breaches: Breach[] = [];
  for (const invariant of invariants) {
    const [id] = idsOf(await unlessRefused(runner.value(forbiddenRecords(invariant))));
    if (id !== undefined)
      breaches.push({ line: invariant.line, never: "be", record: { entity: invariant.entity, id } });
  }
  return breaches;
}

/** The promises that this request breaks if it commits. */
export async function forbiddenRequest(promises: readonly NeverPromise[], request: ObservedRequest): Promise<Breach[]> {
  const { world, entity, id, action, fields } = request;
  const breaches: Breach[] = [];
  for (const promise of promises) {
    const where = promise.where.get(entity);
    if (where === undefined || !promise.never.includes(action)) continue;
    const named = action === "create" || action === "update" ? promise.fields?.get(entity) : undefined;
    const field = named && fields.find((name) => named.has(name));
    if (named ? field === undefined : action === "update" && fields.length === 0) continue;
    if ((await unlessRefused(evaluate(where, world, new Map([[THIS, id]])))) === true)
      breaches.push({ line: promise.line, never: action, record: { entity, id }, field });
  }
  return breaches;
}

const forbiddenReads = memoize(({ never, where, fields }: NeverPromise) =>
  [...(never.includes("read") ? where : [])].flatMap(([entity, condition]) =>
    [...(fields?.get(entity) ?? [undefined])].map((field) => {
      const readable = node(booleanType, { kind: "can", operation: "read", record: thisRecord(entity), field });
      return { entity, field, records: recordsWhere(entity, allOf([condition, readable])) };
    }),
  ),
);

/** How many queries each reader takes. */
export const readQueries = (promises: readonly NeverPromise[]): number =>
  promises.flatMap((promise) => forbiddenReads(promise)).length;

/** What this reader can now read in spite of a promise. */
export async function forbiddenToRead(
  runner: ExampleRunner,
  promises: readonly NeverPromise[],
  reader: Actor,
  caller: Caller,
): Promise<Breach[]> {
  const breaches: Breach[] = [];
  for (const promise of promises) {
    for (const { entity, field, records } of forbiddenReads(promise)) {
      if (!mayRead(runner.app.model, caller, entity, field)) continue;
      const [id] = idsOf(await unlessRefused(runner.value(records, caller)));
      if (id === undefined) continue;
      breaches.push({ line: promise.line, never: "read", record: { entity, id }, reader, field });
      break;
    }
  }
  return breaches;
}

const mayRead = (model: Model, { roles }: Caller, entity: string, field: string | undefined): boolean =>
  isGranted(entityNamed(model, entity), roles, "read", field);

/** A condition that overflows, or whose function fails, shows nothing. */
export const unlessRefused = (value: Promise<Value>): Promise<Value> =>
  value.catch((error: unknown) => {
    if (asRefusal(error) === undefined) throw error;
    return null;
  });
