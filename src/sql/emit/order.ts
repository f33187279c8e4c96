import { COLLATED_CHARACTERS } from "../../expr/sort-key.ts";
import { FALSE, guarded, sql } from "../fragment.ts";
import { collated, computed, ranked } from "./calls.ts";
import type { Statement } from "./statement.ts";
import type { Term } from "./term.ts";

/** What a value sorts by: text by its sort key, and a choice by its place among the options. */
export function sortTerms(statement: Statement, term: Term): Term[] {
  if (term.when === FALSE) return [term];
  if (term.type.kind === "choice") return [ranked(statement, term)];
  const { type, bound, when } = term;
  if (type.kind !== "text") return [{ sql: term.sql, type, bound, when }];
  // The key decides, except among texts that share all that it is made from.
  const isLong = sql`(length(${term.sql}) >= ${COLLATED_CHARACTERS})`;
  const whole = guarded(isLong, computed(statement, "fold", [term], type).sql);
  return [collated(statement, term), { sql: whole, type, bound, when }];
}
