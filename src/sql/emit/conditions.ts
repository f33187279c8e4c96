import { fieldOf, isEmpty, isIn, literal, not, query, variable } from "../../expr/build.ts";
import { dayInPeriod } from "../../expr/periods.ts";
import { PRIMITIVES } from "../../expr/primitives.ts";
import { type Expr, type Primitive, USER } from "../../expr/tree.ts";
import { booleanType, entityOf, itemType, textType } from "../../expr/type.ts";
import { hasTrait } from "../../expr/value-types.ts";
import { conjunctsOf } from "../../expr/walk.ts";
import { entityNamed, fieldNamed, rolesIncluding } from "../../model/lookup.ts";
import { isStateRead, namingOpenStates } from "../../model/open-states.ts";
import { ANYONE, MEMBER } from "../../model/permissions.ts";
import { anyShape } from "../bounds.ts";
import type { Computation } from "../dialect.ts";
import { and, FALSE, or, type Sql, sql, TRUE, unless } from "../fragment.ts";
import { computed } from "./calls.ts";
import { compared } from "./comparison.ts";
import { constantTerm, inputTerm, knownValue } from "./constants.ts";
import { Frame } from "./frame.ts";
import { openList } from "./lists.ts";
import { emitMembership } from "./membership.ts";
import { findsItem } from "./queries.ts";
import { columnOf, testRecord } from "./records.ts";
import type { Scope } from "./scope.ts";
import { derivedColumn } from "./summary-column.ts";
import { isAbsent, isPresent } from "./term.ts";
import { isPermitted, isRowVisible } from "./visibility.ts";

export const isTextTest = (primitive: Primitive): primitive is Computation => PRIMITIVES[primitive].empties === "false";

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
  const conjuncts = wanted ? conjunctsOf(expr) : [not(expr)];
  const named = namingOpenStates(scope.statement.model, conjuncts);
  if (named !== conjuncts) return and(...named.map((condition) => emitCondition(condition, scope)));
  if (expr.kind === "not") return emitCondition(expr.operand, scope, !wanted);
  if (expr.kind === "and" || expr.kind === "or") {
    const operands = expr.operands.map((operand) => emitCondition(operand, scope, wanted));
    if ((expr.kind === "and") === wanted) return and(...operands);
    // A calendar wants what starts or ends after some day. Told that this is little, SQLite looks up each alternative
    // in its own index, instead of walking through the whole past in order.
    const areRecent = wanted && isRecent(expr);
    return or(...operands.map((operand) => (areRecent ? scope.statement.dialect.passedBy("few", operand) : operand)));
  }
  if (expr.kind === "isEmpty") return emitPresence(expr.operand, scope, !wanted);
  if (expr.kind === "query" && (expr.aggregate === "exists" || expr.aggregate === "all")) {
    const found = findsItem(expr, scope);
    return (expr.aggregate === "exists") === wanted ? found : sql`(NOT ${found})`;
  }
  const holds = emitLeaf(expr, scope);
  return wanted ? holds : unless(holds);
}

export const isRecent = (condition: Expr): boolean =>
  condition.kind === "or" && condition.operands.every(isSinceMoment);

const isSinceMoment = (expr: Expr): boolean =>
  expr.kind === "compare" && expr.operator === ">=" && expr.left.kind === "field" && hasTrait(expr.left.type, "moment");

function emitPresence(expr: Expr, scope: Scope, wanted: boolean): Sql {
  if (expr.type.kind === "list") {
    const frame = new Frame(scope.statement);
    openList(expr, scope, frame);
    return wanted ? frame.exists() : sql`(NOT ${frame.exists()})`;
  }
  const term = scope.value(expr);
  const row = isStateRead(scope.statement.model, expr) ? scope.value(expr.of).row : undefined;
  // Every stored record has a state.
  if (row?.exists === TRUE && !row.summary) return wanted ? (term.when ?? TRUE) : unless(term.when ?? TRUE);
  const empty = derivedColumn(term.sql, isEmpty);
  if (empty) return wanted ? and(term.when, unless(empty)) : or(unless(term.when ?? TRUE), empty);
  // Behind another column of an index, this counts for more than a range does.
  return wanted ? isPresent(term) : scope.statement.dialect.passedBy("many", isAbsent(term));
}

function emitLeaf(expr: Expr, scope: Scope): Sql {
  const { statement } = scope;
  if (expr.kind === "changed") return FALSE;
  if (expr.kind === "matches") throw new Error("`matches` is for the evaluator alone");
  if (expr.kind === "in") return emitMembership(expr.item, expr.list, scope);
  if (expr.kind === "hasRole") return emitHasRole(expr.user, expr.role, scope);
  if (expr.kind === "can") return emitCan(expr, scope);
  if (expr.kind === "holds") return emitHolds(expr, scope);
  if (expr.kind === "compare") return emitComparison(expr, scope);
  if (expr.kind === "call" && isTextTest(expr.primitive)) {
    const args = expr.args.map((argument) => scope.value(argument));
    return and(...args.map(({ when }) => when), computed(statement, expr.primitive, args, booleanType).sql);
  }
  const flag = scope.value(expr);
  return and(flag.when, flag.sql.raises ? flag.sql : (flag.sql.condition ?? flag.sql));
}

function emitComparison(expr: Extract<Expr, { kind: "compare" }>, scope: Scope): Sql {
  const { statement } = scope;
  const [left, right] = [scope.value(expr.left), scope.value(expr.right)];
  const holds = compared(statement, left, expr.operator, right);
  if (statement.period && left.type.kind === "record") return statement.dialect.passedBy("many", holds);
  // The bound follows from the equality, and an index can answer it.
  const isOfRecords = ![...scope.variables.values()].some(({ row }) => row?.summary);
  const day = right.constant && isOfRecords ? dayInPeriod(expr) : undefined;
  return and(holds, day && compared(statement, scope.value(day), ">=", right));
}

function emitHasRole(user: Expr, role: string, scope: Scope): Sql {
  const { model, reader } = scope.statement;
  if (role === ANYONE) return TRUE;
  if (role === MEMBER) return isPresent(scope.value(user));
  if (user.kind === "me") return reader.roles.has(role) ? TRUE : FALSE;
  const roles = fieldNamed(entityNamed(model, USER), "roles");
  const where = isIn(variable(itemType(roles.type), "$role"), literal(roles.type, rolesIncluding(model, role)));
  const source = fieldOf(user, roles);
  return emitCondition(query(booleanType, { aggregate: "exists", variable: "$role", source, where }), scope);
}

function emitCan({ record, operation, field }: Extract<Expr, { kind: "can" }>, scope: Scope): Sql {
  const target = scope.value(record);
  if (target.when === FALSE) return FALSE;
  return testRecord(scope, target, (row) => {
    const permitted = isPermitted(scope, row, operation, field);
    return operation === "read" ? permitted : and(isRowVisible(scope, row), permitted);
  });
}

function emitHolds({ of, name }: Extract<Expr, { kind: "holds" }>, scope: Scope): Sql {
  const { dialect, reader } = scope.statement;
  if (reader.link?.field !== name || reader.link.entity !== entityOf(of.type)) return FALSE;
  const record = scope.value(of);
  if (record.when === FALSE) return FALSE;
  const held = inputTerm(dialect, anyShape(textType), ({ link }) => link ?? null);
  return testRecord(scope, record, (row) => sql`(${columnOf(row, fieldNamed(row.entity, name))} = ${held.sql})`);
}
