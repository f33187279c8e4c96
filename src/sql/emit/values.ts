import { fieldOf, thisRecord } from "../../expr/build.ts";
import type { Expr, Query } from "../../expr/tree.ts";
import { booleanType } from "../../expr/type.ts";
import { fieldRead } from "../../model/storage.ts";
import { largestOf } from "../bounds.ts";
import { FALSE, type Sql, sql, TRUE } from "../fragment.ts";
import { emitCall } from "./calls.ts";
import { emitChain } from "./chains.ts";
import { emitCondition, isTextTest } from "./conditions.ts";
import { constantTerm } from "./constants.ts";
import { readField } from "./fields.ts";
import { boundedList, collect, openList } from "./lists.ts";
import { emitAggregate, emitCount, emitFirst } from "./queries.ts";
import { type Emitter, Scope, type Visibility } from "./scope.ts";
import type { Statement } from "./statement.ts";
import { emitFromSubtotals } from "./subtotals.ts";
import { periodColumn } from "./summary-column.ts";
import { emptyTerm, settled, type Term } from "./term.ts";

const EMITTER: Emitter = { value: emitValue, condition: emitCondition };

export const scopeFor = (statement: Statement, visibility: Visibility, variables: [string, Term][] = []): Scope =>
  new Scope(EMITTER, statement, visibility, variables);

export function emitValue(expr: Expr, scope: Scope): Term {
  return scope.statement.visit(() => {
    if (expr.type.kind === "empty") return emptyTerm(scope.statement.dialect, expr.type);
    return constantTerm(expr, scope) ?? emitVarying(expr, scope);
  });
}

export const truthOf = (condition: Sql): Term => ({
  sql: { ...sql`(${condition} IS TRUE)`, condition },
  type: booleanType,
  bound: 0n,
});

function emitVarying(expr: Expr, scope: Scope): Term {
  const { statement } = scope;
  switch (expr.kind) {
    case "literal":
    case "me":
    case "now":
    case "setting":
      throw new Error(`A ${expr.kind} is always a constant`);
    case "invoke":
    case "member":
      throw new Error("Own functions and their rows are for the evaluator alone");
    case "variable":
      return scope.variables.get(expr.name) ?? emptyTerm(statement.dialect, expr.type);
    case "field": {
      const record = emitValue(expr.of, scope);
      if (record.when === FALSE) return emptyTerm(statement.dialect, expr.type);
      return readField(scope, record, fieldRead(statement.model, expr));
    }
    case "chain":
      return emitChain(expr, expr.type, scope);
    case "random":
      throw new Error("`random` is for the evaluator alone");
    case "old":
      return emitValue(fieldOf(thisRecord(expr.entity), expr), scope);
    case "changed":
    case "not":
    case "isEmpty":
    case "and":
    case "or":
    case "compare":
    case "in":
    case "hasRole":
    case "matches":
    case "can":
    case "holds":
      return truthOf(emitCondition(expr, scope));
    case "if":
      return emitChoice(expr, scope);
    case "call": {
      const takesList = expr.primitive === "distinct" || expr.primitive === "join";
      if (isTextTest(expr.primitive)) return truthOf(emitCondition(expr, scope));
      const args = expr.args.map((argument) =>
        takesList && argument.type.kind === "list" ? boundedList(argument, scope) : emitValue(argument, scope),
      );
      return periodColumn(expr, args) ?? emitCall(statement, expr.primitive, args, expr.type);
    }
    case "list": {
      const items = expr.items.map((item) => settled(emitValue(item, scope)));
      return { type: expr.type, bound: 0n, sql: statement.dialect.list(items, expr.type) };
    }
    case "records":
      return collect(scope, expr.type, (frame) => openList(expr, scope, frame));
    case "query":
      return emitQuery(expr, scope);
  }
}

function emitChoice(expr: Extract<Expr, { kind: "if" }>, scope: Scope): Term {
  const { dialect } = scope.statement;
  const condition = emitCondition(expr.condition, scope);
  const branch = (taken: Expr): Term => {
    const term = emitValue(taken, scope);
    return term.when === FALSE ? emptyTerm(dialect, expr.type) : { ...term, type: expr.type };
  };
  if (condition === TRUE || condition === FALSE) return branch(condition === TRUE ? expr.whenTrue : expr.whenFalse);
  const [whenTrue, whenFalse] = [settled(branch(expr.whenTrue)), settled(branch(expr.whenFalse))];
  const bound = largestOf([whenTrue, whenFalse]);
  const [yes, no] = [dialect.stretched(whenTrue, bound), dialect.stretched(whenFalse, bound)];
  return { type: expr.type, bound, sql: sql`CASE WHEN ${condition} THEN ${yes} ELSE ${no} END` };
}

function emitQuery(query: Query & Expr, scope: Scope): Term {
  switch (query.aggregate) {
    case "exists":
    case "all":
      return truthOf(emitCondition(query, scope));
    case "count":
      return emitFromSubtotals(query, scope) ?? emitCount(query, scope);
    case "first":
      return emitFirst(query, scope);
    case "collect":
      return collect(scope, query.type, (frame) => openList(query, scope, frame));
    case "sum":
    case "avg":
      return emitFromSubtotals(query, scope) ?? emitAggregate(query, query.aggregate, scope);
    case "min":
    case "max":
      return emitAggregate(query, query.aggregate, scope);
  }
}
