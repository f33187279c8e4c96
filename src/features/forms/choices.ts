import type { Application } from "../../engine/context/application.ts";
import type { Caller } from "../../engine/context/caller.ts";
import { type Context, contextFor } from "../../engine/context/context.ts";
import { refused } from "../../engine/context/refusal.ts";
import { applicationCommand } from "../../engine/write/command.ts";
import { requireSignIn } from "../../engine/write/permission.ts";
import { thisRecord, variable } from "../../expr/build.ts";
import { type Expr, THIS } from "../../expr/tree.ts";
import { entityOf } from "../../expr/type.ts";
import type { Value } from "../../expr/value.ts";
import { freeVariables, mapChildren } from "../../expr/walk.ts";
import { msg } from "../../messages/message.ts";
import { isGranted } from "../../model/access.ts";
import { type Entity, TARGET } from "../../model/entity.ts";
import type { Field } from "../../model/field.ts";
import { entityNamed, memoize } from "../../model/lookup.ts";
import { isTakenBy, rowsOf } from "../../plan/transitions.ts";
import type { Choices, ChoicesRequest } from "../../protocol/wire.ts";
import { searchChoices } from "./choice-pages.ts";
import { FormWorld } from "./form-world.ts";

/** The records that a reference's picker offers: those that the caller may read and that its condition admits. */
export async function listChoices(
  app: Application,
  caller: Caller,
  entity: Entity,
  request: ChoicesRequest,
): Promise<Choices> {
  const context = contextFor(app, caller);
  const { form } = await FormWorld.of(context, entity, request);
  const split = request.field.lastIndexOf(".") + 1;
  const record = form.recordAt(request.field.slice(0, split));
  const field = record && fieldIn(record.entity, request.field.slice(split), request.action);
  return choicesFor(context, field, request, async (input) => (record ? form.valueOn(record, input) : null));
}

/** The same for what an action of the application asks. Its conditions have no record to read. */
export function listActionChoices(
  app: Application,
  caller: Caller,
  action: string,
  request: ChoicesRequest,
): Promise<Choices> {
  requireSignIn(caller, applicationCommand(app.model, action, {}));
  const rows = rowsOf(app.model.application, action).filter((row) => isTakenBy(row, caller.roles));
  const ask = rows.flatMap(({ asks }) => asks).find(({ field }) => field.name === request.field);
  return choicesFor(contextFor(app, caller), ask?.field, request, async () => null);
}

async function choicesFor(
  context: Context,
  field: Field | undefined,
  request: ChoicesRequest,
  valueInForm: (input: Expr) => Promise<Value>,
): Promise<Choices> {
  const { app, caller } = context;
  const targetName = field?.origin.kind === "input" ? entityOf(field.type) : undefined;
  if (!field || targetName === undefined) throw refused("BAD_REQUEST", msg("form.notReference"));

  const target = entityNamed(app.model, targetName);
  if (!caller.trusted && !isGranted(target, caller.roles, "read")) return { items: [], more: false };
  const limit = field.limit && asListCondition(field.limit);
  const variables = new Map<string, Value>();
  for (const [name, input] of limit?.inputs ?? []) variables.set(name, await valueInForm(input));

  return searchChoices(context, target, { limits: limit ? [limit.condition] : [], variables }, request);
}

function fieldIn(entity: Entity, name: string, action: string | undefined): Field | undefined {
  const asks = action === undefined ? [] : rowsOf(entity, action).flatMap((row) => row.asks);
  return asks.find(({ field }) => field.name === name)?.field ?? entity.fields.get(name);
}

/** In a list, `this` is the candidate. So whatever the condition takes from the form becomes an input. */
const asListCondition = memoize((limit: Expr): { condition: Expr; inputs: ReadonlyMap<string, Expr> } => {
  const inputs = new Map<string, Expr>();
  const rewrite = (expr: Expr): Expr => {
    const target = expr.kind === "variable" && expr.name === TARGET ? entityOf(expr.type) : undefined;
    if (target !== undefined) return thisRecord(target);
    const free = freeVariables(expr);
    if (free.size !== 1 || !free.has(THIS)) return mapChildren(expr, rewrite);
    const name = `$${inputs.size}`;
    inputs.set(name, expr);
    return variable(expr.type, name);
  };
  return { condition: rewrite(limit), inputs };
});
