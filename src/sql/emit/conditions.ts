import { fieldOf, isIn, literal, query, variable } from "../../expr/build.ts";
import { type Comparison, type Expr, type Primitive, USER } from "../../expr/tree.ts";
import { booleanType, itemType } from "../../expr/type.ts";
import { entityNamed, fieldNamed, rolesIncluding } from "../../model/lookup.ts";
import { ANYONE, MEMBER } from "../../model/permissions.ts";
import { and, FALSE, isShort, keyword, or, type Sql, sql, TRUE, unless } from "../fragment.ts";
import { FOLDED_CHARACTERS } from "../names.ts";
import { computed, folded } from "./calls.ts";
import { constantTerm, knownValue } from "./constants.ts";
import { testRecord } from "./fields.ts";
import { Frame } from "./frame.ts";
import { openList } from "./lists.ts";
import { emitMembership } from "./membership.ts";
import { findsItem, hasRows } from "./queries.ts";
import type { Scope, Statement } from "./scope.ts";
import { isAbsent, isPresent, type Term } from "./term.ts";
import { emitValue } from "./values.ts";
import { isPermitted, isRowVisible } from "./visibility.ts";

export const isTextTest = (primitive: Primitive): primitive is "contains" | "startsWith" | "endsWith" =>
  primitive === "contains" || primitive === "startsWith" || primitive === "endsWith";

/** SQL that is true exactly where the condition holds or, if it is not `wanted`, exactly where it does not. */
export function emitCondition(expr: Expr, scope: Scope, wanted = true): Sql {
  return scope.statement.visit(() => {
    const known = knownValue(expr, scope);
    if (known !== undefined) return (known === true) === wanted ? TRUE : FALSE;
    const constant = constantTerm(expr, scope);
    if (constant !== undefined) return wanted ? constant.sql : unless(constant.sql);
    return emitSigned(expr, scope, wanted);
  });
}

/** Negation goes down to the leaves, where it has forms that planners understand. */
function emitSigned(expr: Expr, scope: Scope, wanted: boolean): Sql {
  if (expr.kind === "not") return emitCondition(expr.operand, scope, !wanted);
  if (expr.kind === "and" || expr.kind === "or") {
    const operands = expr.operands.map((operand) => emitCondition(operand, scope, wanted));
    return (expr.kind === "and") === wanted ? and(...operands) : or(...operands);
  }
  if (expr.kind === "isEmpty") return emitPresence(expr.operand, scope, !wanted);
  if (expr.kind === "query" && (expr.aggregate === "exists" || expr.aggregate === "all")) {
    const found = findsItem(expr, scope);
    return (expr.aggregate === "exists") === wanted ? found : sql`(NOT ${found})`;
  }
  const holds = emitLeaf(expr, scope);
  return wanted ? holds : unless(holds);
}

function emitPresence(expr: Expr, scope: Scope, wanted: boolean): Sql {
  if (expr.type.kind === "list") {
    const frame = new Frame(scope.statement);
    openList(expr, scope, frame);
    return wanted ? hasRows(frame) : sql`(NOT ${hasRows(frame)})`;
  }
  const term = emitValue(expr, scope);
  return wanted ? isPresent(term) : isAbsent(term);
}

function emitLeaf(expr: Expr, scope: Scope): Sql {
  const { statement } = scope;
  if (expr.kind === "changed") return FALSE;
  if (expr.kind === "matches") throw new Error("`matches` is for the evaluator alone");
  if (expr.kind === "in") return emitMembership(expr.item, expr.list, scope);
  if (expr.kind === "hasRole") return emitHasRole(expr.user, expr.role, scope);
  if (expr.kind === "can") return emitCan(expr, scope);
  if (expr.kind === "compare") {
    return compared(statement, emitValue(expr.left, scope), expr.operator, emitValue(expr.right, scope));
  }
  if (expr.kind === "call" && isTextTest(expr.primitive)) {
    const args = expr.args.map((argument) => emitValue(argument, scope));
    return and(...args.map(({ when }) => when), computed(statement, expr.primitive, args, booleanType).sql);
  }
  const flag = emitValue(expr, scope);
  return and(flag.when, flag.sql);
}

const MIRRORED = { "=": "=", "<": ">", "<=": ">=", ">": "<", ">=": "<=" } as const;

export function compared(statement: Statement, left: Term, operator: Comparison, right: Term): Sql {
  if (left.when === FALSE || right.when === FALSE) return FALSE;
  if (left.constant && !right.constant) return compared(statement, right, MIRRORED[operator], left);
  const { dialect } = statement;
  let [ours, theirs] = dialect.comparable(left, right);
  if (operator !== "=")
    [ours, theirs] = [dialect.ordered({ ...left, sql: ours }), dialect.ordered({ ...right, sql: theirs })];
  const lookUp = operator === "=" ? sameFoldedStart(statement, left, right) : undefined;
  const test = sql`(${ours} ${keyword(operator)} ${theirs})`;
  return and(left.when, right.when, lookUp, left.type.kind === "choice" ? dialect.passedBy("many", test) : test);
}

/** Follows from two texts being equal, and is what an index can answer. */
function sameFoldedStart(statement: Statement, left: Term, right: Term): Sql | undefined {
  if (left.folded && right.folded) return sql`(${left.folded} = ${right.folded})`;
  const [column, other] = left.folded ? [left.folded, right] : [right.folded, left];
  if (column === undefined || !isShort(other.sql)) return undefined;
  return sql`(${column} = substr(${folded(statement, other).sql}, 1, ${FOLDED_CHARACTERS}))`;
}

function emitHasRole(user: Expr, role: string, scope: Scope): Sql {
  const { model, reader } = scope.statement;
  if (role === ANYONE) return TRUE;
  if (role === MEMBER) return isPresent(emitValue(user, scope));
  if (user.kind === "me") return reader.roles.has(role) ? TRUE : FALSE;
  const roles = fieldNamed(entityNamed(model, USER), "roles");
  const where = isIn(variable(itemType(roles.type), "$role"), literal(roles.type, rolesIncluding(model, role)));
  const source = fieldOf(user, roles);
  return emitCondition(query(booleanType, { aggregate: "exists", variable: "$role", source, where }), scope);
}

function emitCan({ record, operation, field }: Extract<Expr, { kind: "can" }>, scope: Scope): Sql {
  const target = emitValue(record, scope);
  if (target.when === FALSE) return FALSE;
  return testRecord(scope, target, (row) => {
    const permitted = isPermitted(scope.statement, row, operation, field);
    return operation === "read" ? permitted : and(isRowVisible(scope, row), permitted);
  });
}
