import type { Problem } from "../../expr/scope.ts";
import { type Expr, USER } from "../../expr/tree.ts";
import { conjunctsOf, someNode } from "../../expr/walk.ts";
import type { Entity, Field } from "../../model/entity.ts";
import type { Model } from "../../model/model.ts";
import { ADMIN, type Grant } from "../../model/permissions.ts";
import { requestFor } from "../encoding/requests.ts";
import { assigned, mayTake, rowsOf } from "../encoding/steps.ts";
import { isEmpty } from "../encoding/symbolic.ts";
import type { World } from "../encoding/world.ts";
import { and, equal, not, or, type Term, TRUE } from "../logic/term.ts";
import type { Question } from "../solve.ts";
import { withArticle } from "../wording.ts";
import { type Holder, seenBy, soleHolder, someoneWho } from "./holders.ts";
import { isShown } from "./questions.ts";
import { quoted, wordSpan, written } from "./source-text.ts";
import { fieldsRead, nodesOf } from "./usage.ts";

/** A role's right that hangs on a condition: a grant, or an entry under `Who`. */
interface Right {
  readonly entity: Entity;
  readonly role: string;
  readonly verb: string;
  readonly where: Expr;
  readonly line: number;
  /** It is only a part of a condition, such as `owner.manager = me`. */
  readonly appoints?: boolean;
  /** The condition holds in `after`, while in `before` nothing gave the caller as much. */
  gained(before: World, after: World, record: Term): Term;
}

/** A grant by which callers set a field of an entity. */
interface Lever {
  readonly entity: Entity;
  readonly field: Field;
  readonly grant: Grant;
}

/**
 * Conditions that those whom they bind can make true themselves. A superior role that manages the data is no such
 * case, and neither is taking on a record in order to work on it.
 */
export async function* ownRights(model: Model): AsyncGenerator<Problem> {
  const entities = [...model.entities.values()];
  const reported = new Set<string>();
  for (const right of [...entities.flatMap(rightsOf), ...entities.flatMap(appointmentsOf)]) {
    const holder = soleHolder(model, right.role);
    if (holder.held.has(ADMIN) || holder.given === undefined) continue;
    for (const lever of leversFor(model, right, holder)) {
      const { entity, field, grant } = lever;
      const key = `${grant.line} ${entity.name} ${grant.operation === "update" && field.name}`;
      if (reported.has(key) || (right.appoints && !isSelfService(lever))) continue;
      if (!(await isShown(model, gain(right, lever, holder)))) continue;
      reported.add(key);
      yield selfGranting(model, right, lever);
    }
  }
}

function rightsOf(entity: Entity): Right[] {
  const granted = entity.grants.flatMap((grant): Right[] => {
    const { role, operation, where, line } = grant;
    if (where === undefined || line === 0) return [];
    const fields = operation === "delete" ? [undefined] : [...grant.fields];
    const gained: Right["gained"] = (before, after, record) =>
      and(after.holds(where, record), or(...fields.map((field) => not(before.can(operation, entity, record, field)))));
    return [{ entity, role, verb: operation, where, line, gained }];
  });
  const taken = entity.transitions.flatMap(({ action, who, line }) =>
    (who.kind === "roles" ? who.takers : []).flatMap(({ role, where }): Right[] => {
      const gained: Right["gained"] = (before, after, record) =>
        and(
          after.holds(where, record),
          after.can("read", entity, record),
          ...rowsOf(entity, action).map((row) => not(mayTake(before, row, record))),
        );
      return where ? [{ entity, role, verb: action, where, line, gained }] : [];
    }),
  );
  return [...granted, ...taken];
}

/** Each part of a `Who` that ties the taker to the record. It is undermined even if another part bars oneself. */
function appointmentsOf(entity: Entity): Right[] {
  const takers = entity.transitions.flatMap(({ action, who, line }) =>
    (who.kind === "roles" ? who.takers : []).map((taker) => ({ ...taker, verb: action, line })),
  );
  return takers.flatMap((taker) =>
    conjunctsOf(taker.where)
      .filter(isPersonal)
      .map((where): Right => {
        const gained: Right["gained"] = (before, after, record) =>
          and(after.holds(where, record), not(before.holds(where, record)));
        return { ...taker, entity, where, gained, appoints: true };
      }),
  );
}

const isSelfService = ({ entity, field, grant: { where } }: Lever): boolean =>
  entity.name === USER && field.type.kind === "record" && where !== undefined && isPersonal(where);

function leversFor(model: Model, right: Right, { held }: Holder): Lever[] {
  const excluded = fieldsRead(model, nodesOf(right.where).filter(excludesCaller));
  return [...fieldsRead(model, [right.where])].flatMap(([field, entity]) => {
    const isSuspect = ({ operation, where }: Grant): boolean => {
      if (operation === "create") return right.verb === "read" && entity !== right.entity && where === undefined;
      if (operation !== "update") return false;
      return entity.name === USER || excluded.has(field) || (right.verb === "read" && !(where && isPersonal(where)));
    };
    const grants = entity.grants.filter((grant) => held.has(grant.role) && grant.fields.has(field.name));
    return grants.filter(isSuspect).map((grant) => ({ entity, field, grant }));
  });
}

const isPersonal = (condition: Expr): boolean => someNode(condition, ({ kind }) => kind === "me" || kind === "can");

/** Such as `owner != me`, which keeps people from deciding their own cases. */
const excludesCaller = (node: Expr): boolean =>
  node.kind === "not" &&
  node.operand.kind === "compare" &&
  [node.operand.left, node.operand.right].some(({ kind }) => kind === "me");

const gain =
  (right: Right, { entity, field, grant }: Lever, holder: Holder): Question =>
  (start) => {
    const before = seenBy(start, holder);
    const { scene } = before;
    const isUpdate = grant.operation === "update";
    const about = requestFor(before, entity, grant.operation, isUpdate ? [field] : undefined);
    const { record, inputs } = about;
    const after = isUpdate ? assigned(before, entity, record, inputs) : about.world.withExistence(entity, record, true);
    const allowed = about.ways(field.name).flatMap(({ line, when }) => (line === grant.line ? [when] : []));
    // Filling in a blank, as `me.iban is not empty` asks for, is what such a condition is meant to bring about.
    const wasFilled =
      isUpdate && field.type.kind !== "list"
        ? not(isEmpty(scene.binders, before.field(entity, record, field.name)))
        : TRUE;
    const isOwn = entity.name === USER ? equal(record, scene.user) : TRUE;
    const gained = right.gained(before, after, scene.record(right.entity, "gained"));
    return { about, condition: and(scene.signedIn, about.permitted, or(...allowed), wasFilled, isOwn, gained) };
  };

function selfGranting(model: Model, right: Right, { entity, field, grant }: Lever): Problem {
  const isUpdate = grant.operation === "update";
  const target =
    entity.name === USER
      ? `their own ${quoted(field.name)}`
      : `the ${quoted(field.name)} of ${withArticle(entity.name)}`;
  const deed = isUpdate ? `changing ${target}` : `creating ${withArticle(entity.name)}`;
  const outcome = right.appoints
    ? `${someoneWho(grant.role)} can choose who may take`
    : `${someoneWho(right.role)} can give themselves`;
  return {
    code: "self-granting",
    message: `${outcome} ${quoted(right.verb)} on ${withArticle(right.entity.name)} by ${deed}, since line ${right.line} depends on it: ${written(model, right.where.span)}`,
    hint: isUpdate
      ? `Leave ${quoted(field.name)} out of this grant's \`Fields\`, or make it \`system\` or \`fixed\`.`
      : "Say under `Where` who may create one for whom, or give this grant to another role.",
    span: wordSpan(model, grant.line, isUpdate && !grant.whole ? field.name : entity.name),
  };
}
