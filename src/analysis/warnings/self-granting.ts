import type { Problem } from "../../expr/problem.ts";
import { type Expr, THIS, USER } from "../../expr/tree.ts";
import { conjunctsOf, freeVariables, nodesOf, someNode } from "../../expr/walk.ts";
import type { Entity } from "../../model/entity.ts";
import type { Field } from "../../model/field.ts";
import { workflowOwners } from "../../model/lookup.ts";
import type { Model } from "../../model/model.ts";
import { ADMIN, type Grant } from "../../model/permissions.ts";
import { type Taker, takersOf } from "../../model/workflow.ts";
import { requestFor } from "../encoding/requests.ts";
import { assigned, mayTake } from "../encoding/steps.ts";
import { isEmpty } from "../encoding/symbolic.ts";
import type { World } from "../encoding/world.ts";
import { and, equal, not, or, type Term, TRUE } from "../logic/term.ts";
import { wordSpan } from "../reporting/source-text.ts";
import { code, quotedFrom, withArticle } from "../reporting/wording.ts";
import { actionText } from "../solving/sentence.ts";
import type { Question } from "../solving/solve.ts";
import { fieldsRead, isThis } from "../usage/dependencies.ts";
import { rowsOf } from "../usage/transitions.ts";
import { type Holder, soleHolder, someoneWho } from "./holders.ts";
import { isShown } from "./questions.ts";

/** A role's right that hangs on a condition: a grant, an entry under `Who`, or a row's `When`. */
interface Right {
  readonly entity: Entity;
  readonly role: string;
  readonly verb: string;
  readonly where: Expr;
  readonly line: number;
  /** An `appointment` is only a part of a condition, such as `owner.manager = me`. A `limit` stands under `When`. */
  readonly kind: "access" | "appointment" | "limit";
  /** The condition holds in `after`, while in `before` nothing gave the caller as much. */
  gained(before: World, after: World, record: Term): Term;
}

/** A grant by which callers set a field of an entity. */
interface WritableField {
  readonly entity: Entity;
  readonly field: Field;
  readonly grant: Grant;
}

/**
 * Conditions that those whom they bind can make true themselves. A superior role that manages the data is no such
 * case, and neither is taking on a record in order to work on it.
 */
export async function* selfGrantedRights(model: Model): AsyncGenerator<Problem> {
  const entities = workflowOwners(model);
  const reported = new Set<string>();
  for (const right of [rightsOf, appointmentsOf, limitsOf].flatMap((find) => entities.flatMap(find))) {
    const holder = soleHolder(model, right.role);
    if (holder.held.has(ADMIN) || holder.given === undefined) continue;
    for (const writable of suspectFields(model, right, holder)) {
      const { entity, field, grant } = writable;
      const key = `${grant.line} ${entity.name} ${grant.operation === "update" && field.name}`;
      if (reported.has(key)) continue;
      if (!(await isShown(model, gain(right, writable, holder)))) continue;
      reported.add(key);
      yield selfGranting(model, right, writable);
    }
  }
}

function rightsOf(entity: Entity): Right[] {
  const granted = entity.grants.flatMap((grant): Right[] => {
    const { role, operation, where, line } = grant;
    if (where === undefined || line === 0) return [];
    const fields = operation === "delete" ? [undefined] : [...grant.fields];
    const gained: Right["gained"] = (before, after, record) =>
      and(
        after.holds(where, record),
        or(...fields.map((field) => not(before.rights.can(operation, entity, record, field)))),
      );
    return [{ entity, role, verb: operation, where, line, kind: "access", gained }];
  });
  const taken = takersIn(entity).flatMap(({ where, ...taker }): Right[] => {
    const gained: Right["gained"] = (before, after, record) => {
      const wasBarred = rowsOf(entity, taker.verb).map((row) => not(mayTake(before, row, record)));
      return and(after.holds(where, record), after.rights.can("read", entity, record), ...wasBarred);
    };
    return where ? [{ ...taker, where, kind: "access", gained }] : [];
  });
  return [...granted, ...taken];
}

const takersIn = (entity: Entity): (Taker & Pick<Right, "entity" | "verb" | "line">)[] =>
  entity.transitions.flatMap((row) =>
    takersOf(row).map((one) => ({ ...one, entity, verb: row.action, line: row.line })),
  );

/** Each part of a `Who` that ties the taker to the record. It is undermined even if another part bars oneself. */
function appointmentsOf(entity: Entity): Right[] {
  return takersIn(entity).flatMap((taker) =>
    conjunctsOf(taker.where)
      .filter(isPersonal)
      .map((where): Right => {
        const gained: Right["gained"] = (before, after, record) =>
          and(after.holds(where, record), not(before.holds(where, record)));
        return { ...taker, where, kind: "appointment", gained };
      }),
  );
}

/** Such as `total <= me.approval_limit`, for each role that the row binds. */
function limitsOf(entity: Entity): Right[] {
  const creators = entity.grants.filter(({ operation }) => operation === "create");
  return entity.transitions.flatMap(({ action, who, when, line }) => {
    const bound = who.kind === "roles" ? who.takers : action === "create" ? creators : [];
    return bound.flatMap(({ role, where: admitted }) =>
      when.map(({ expr: where }): Right => {
        const gained: Right["gained"] = (before, after, record) =>
          and(after.holds(admitted, record), after.holds(where, record), not(before.holds(where, record)));
        return { entity, role, verb: action, where, line, kind: "limit", gained };
      }),
    );
  });
}

function suspectFields(model: Model, right: Right, { held }: Holder): WritableField[] {
  // A condition on an answer that is not stored cannot be judged apart from its request.
  if ([...freeVariables(right.where)].some((name) => name !== THIS)) return [];
  return [...fieldsRead(model, [right.where])]
    .flatMap(([field, entity]) => entity.grants.map((grant) => ({ entity, field, grant })))
    .filter((writable) => held.has(writable.grant.role) && writable.grant.fields.has(writable.field.name))
    .filter((writable) => isSuspect(model, right, writable));
}

function isSuspect(model: Model, right: Right, { entity, field, grant: { operation, where } }: WritableField): boolean {
  if (operation === "create") {
    const isOpenToAll = conjunctsOf(where).every(namesCaller);
    return right.kind === "access" && right.verb === "read" && entity !== right.entity && isOpenToAll;
  }
  if (operation !== "update") return false;
  const isSelfService = entity.name === USER && where !== undefined && isPersonal(where);
  switch (right.kind) {
    case "appointment":
      return isSelfService && field.type.kind === "record";
    case "limit":
      return isSelfService || (entity.name === USER && isPersonal(right.where));
    case "access": {
      const excluded = fieldsRead(model, nodesOf(right.where).filter(excludesCaller));
      return entity.name === USER || excluded.has(field) || right.verb === "read";
    }
  }
}

/** Such as `user = me`, which says who signs up and leaves open for what. */
const namesCaller = (node: Expr): boolean =>
  node.kind === "compare" &&
  [node.left, node.right].every((side) => side.kind === "me" || (side.kind === "field" && isThis(side.of)));

const isPersonal = (condition: Expr): boolean =>
  someNode(condition, ({ kind }) => kind === "me" || kind === "can" || kind === "holds");

/** Such as `owner != me`, which keeps people from deciding their own cases. */
const excludesCaller = (node: Expr): boolean =>
  node.kind === "not" &&
  node.operand.kind === "compare" &&
  [node.operand.left, node.operand.right].some(({ kind }) => kind === "me");

const gain =
  (right: Right, { entity, field, grant }: WritableField, holder: Holder): Question =>
  (start) => {
    const before = start.as(holder.given);
    const { context } = before;
    const isUpdate = grant.operation === "update";
    const about = requestFor(before, entity, grant.operation, isUpdate ? [field] : undefined);
    const { record, inputs } = about;
    const after = isUpdate ? assigned(before, entity, record, inputs) : about.world.withExistence(entity, record, true);
    const allowed = about.ways(field.name).flatMap(({ line, when }) => (line === grant.line ? [when] : []));
    // Filling in a blank, as `me.iban is not empty` asks for, is what such a condition is meant to bring about.
    const wasFilled =
      isUpdate && field.type.kind !== "list"
        ? not(isEmpty(context.binders, before.field(entity, record, field.name)))
        : TRUE;
    const isOwn = entity.name === USER ? equal(record, context.user) : TRUE;
    const gained = right.gained(before, after, context.record(right.entity, "gained"));
    // That they cannot see another target today is too thin a defence for a field of their own account.
    const passes = isUpdate && entity.name === USER ? about.admits(field.name) : about.permitted;
    return { about, condition: and(context.signedIn, passes, or(...allowed), wasFilled, isOwn, gained) };
  };

function selfGranting(model: Model, right: Right, { entity, field, grant }: WritableField): Problem {
  const isUpdate = grant.operation === "update";
  const target =
    entity.name === USER ? `their own ${code(field.name)}` : `the ${code(field.name)} of ${withArticle(entity.name)}`;
  const event = isUpdate ? `change ${target}` : `create ${withArticle(entity.name)}`;
  const deciding = actionText(right.verb, undefined, withArticle(right.entity.name));
  const outcome = right.kind === "appointment" ? `who may ${deciding}` : `whether they may ${deciding}`;
  return {
    code: "self-granting",
    message:
      `${someoneWho(right.kind === "appointment" ? grant.role : right.role)} may ${event}, ` +
      `which decides ${outcome} (line ${right.line}: ${quotedFrom(model, right.where.span)})`,
    hint: isUpdate
      ? `Leave ${code(field.name)} out of this grant's \`Fields\`, or make it \`system\` or \`fixed\`.`
      : "Say under `Where` who may create one for whom, or give this grant to another role.",
    span: wordSpan(model, grant.line, isUpdate && !grant.whole ? field.name : entity.name),
  };
}
