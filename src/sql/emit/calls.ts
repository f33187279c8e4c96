import { PRIMITIVES } from "../../expr/primitives.ts";
import type { Primitive } from "../../expr/tree.ts";
import { integerType, scaleOf, type Type, textType } from "../../expr/type.ts";
import { capped, fieldBound, LARGEST, largestOf, resultBound } from "../bounds.ts";
import { COMPUTATIONS } from "../computations.ts";
import type { Computation, Operand } from "../dialect.ts";
import { FALSE, joined, raising, type Sql, sql } from "../fragment.ts";
import { FOLDED_CHARACTERS } from "../names.ts";
import { collationOf } from "../order-column.ts";
import { literalTerm } from "./constants.ts";
import type { Statement } from "./statement.ts";
import { emptyTerm, settled, type Term } from "./term.ts";

export function emitCall(statement: Statement, primitive: Primitive, terms: readonly Term[], type: Type): Term {
  const args = PRIMITIVES[primitive].empties === "pass" ? terms : terms.filter(({ when }) => when !== FALSE);
  const [first] = args;
  if (first === undefined || (args.length < terms.length && PRIMITIVES[primitive].empties !== "skip")) {
    return emptyTerm(statement.dialect, type);
  }
  if (changesNothing(primitive, first, type)) return { ...first, type };
  switch (primitive) {
    case "coalesce":
      return coalesced(statement, args.map(settled), type);
    case "idOf":
      return { sql: first.sql, when: first.when, type, bound: fieldBound(integerType) };
    case "rank":
      return ranked(statement, first);
    case "format":
      throw new Error("`format` is for the evaluator alone");
    case "fold":
      return folded(statement, first);
    case "collate":
      return collated(statement, first);
    // Case makes no difference to the folded column, so `lower(email) = …` can still be looked up through it.
    case "lower":
      return { ...computed(statement, primitive, [first], type), when: first.when, folded: first.folded };
    default:
      return computed(statement, primitive, args.map(settled), type);
  }
}

function changesNothing(primitive: Primitive, argument: Term, type: Type): boolean {
  if (primitive === "fit") return argument.bound <= fieldBound(type);
  const rounds = primitive === "rescale" || primitive === "floor" || primitive === "ceil";
  return rounds && scaleOf(argument.type) === scaleOf(type) && (primitive === "rescale" || scaleOf(type) === 0);
}

export function computed(
  statement: Statement,
  computation: Computation,
  args: readonly Operand[],
  type: Type,
): Operand {
  const definition = COMPUTATIONS[computation];
  const bound = resultBound(definition.bound, args, type);
  const result = statement.dialect.compute(computation, args, { type, bound }, statement.model.options.timeZone);
  const raises =
    bound > LARGEST || (typeof definition.raises === "boolean" ? definition.raises : definition.raises(args));
  return {
    sql: raises ? raising(result) : result,
    type,
    bound: computation === "fit" ? fieldBound(type) : capped(bound),
  };
}

function coalesced({ dialect }: Statement, args: readonly Operand[], type: Type): Operand {
  const bound = largestOf(args);
  const choices = args.map((one) =>
    type.kind === "list" ? dialect.nullIfEmpty(one.sql) : dialect.stretched(one, bound),
  );
  return { type, bound, sql: choices.length > 1 ? sql`coalesce(${joined(choices)})` : joined(choices) };
}

export function ranked({ dialect }: Statement, choice: Term): Term {
  const options = choice.type.kind === "choice" ? choice.type.options : [];
  if (options.length === 0) return emptyTerm(dialect, integerType);
  const arms = options.map((option, rank) => sql`WHEN ${literalTerm(dialect, textType, option).sql} THEN ${rank}`);
  const rank = sql`CASE ${choice.sql} ${joined(arms, " ")} END`;
  return { sql: rank, when: choice.when, type: integerType, bound: BigInt(options.length) };
}

export function collated(statement: Statement, text: Term): Term {
  const { dialect, model, ignoresKept } = statement;
  const { bound, when, sortKey } = text;
  if (sortKey && !ignoresKept) return { sql: sortKey, type: textType, bound, when };
  return {
    ...computed(statement, "collate", [text, literalTerm(dialect, textType, collationOf(model))], textType),
    when,
  };
}

const isTruncated = (foldedColumn: Sql): Sql => sql`(length(${foldedColumn}) = ${FOLDED_CHARACTERS})`;

export function folded(statement: Statement, text: Term): Term {
  const whole = { ...computed(statement, "fold", [text], textType), when: text.when };
  if (text.folded === undefined) return whole;
  const value = sql`CASE WHEN ${isTruncated(text.folded)} THEN ${whole.sql} ELSE ${text.folded} END`;
  return { ...whole, sql: value, folded: text.folded };
}
