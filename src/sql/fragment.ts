import type { Variables } from "../expr/world.ts";
import { MessageError } from "../messages/format.ts";
import { msg } from "../messages/message.ts";
import { quote } from "./names.ts";

/** What crosses the driver. Integers come back as bigints; a `number` that is bound must be a whole one. */
export type SqlValue = null | string | number | bigint | boolean | Uint8Array;

/** What differs between two runs of one plan. */
export interface Inputs {
  readonly me: number | null;
  /** The value of the link that the caller holds. */
  readonly link?: string;
  readonly now: number;
  readonly settings: ReadonlyMap<string, string>;
  readonly variables: Variables;
}

/** A parameter. It gets its number when the statement is rendered, and its value each time that is run. */
export type Slot = (inputs: Inputs) => SqlValue;

/** A piece of SQL. One that stands for a value or a condition is safe to use as an operand without more brackets. */
export interface Sql {
  readonly parts: readonly (string | Slot | Sql)[];
  /** About the length of its text. */
  readonly size: number;
  /** Running it can raise `InvalidValue`, so it must never meet data that its author may not read. */
  readonly raises: boolean;
  /** Of an `AND` that can raise, so that the conditions that cannot need not wait behind its guard. */
  readonly conjuncts?: readonly Sql[];
  /** Of a value that says whether a condition holds: that condition, which a planner can see into. */
  readonly condition?: Sql;
}

export interface Plan {
  readonly text: string;
  readonly slots: readonly Slot[];
}

/** The SQL for an expression would be more than a database should be asked to run. */
export class QueryTooLarge extends MessageError {
  constructor() {
    super(msg("database.queryTooLarge"));
  }
}

const MAX_SIZE = 400_000;
const MAX_PARAMETERS = 10_000;

function assemble(parts: readonly (string | Sql)[]): Sql {
  let size = 0;
  let raises = false;
  for (const part of parts) {
    size += typeof part === "string" ? part.length : part.size;
    raises ||= typeof part !== "string" && part.raises;
  }
  if (size > MAX_SIZE) throw new QueryTooLarge();
  return { parts, size, raises };
}

/** Strings cannot be filled in: a name goes through `identifier`, and a value through `parameter`. */
export function sql(text: TemplateStringsArray, ...holes: readonly (Sql | number | bigint)[]): Sql {
  const parts: (string | Sql)[] = [];
  text.forEach((piece, index) => {
    const hole = holes[index];
    parts.push(piece);
    if (hole !== undefined) parts.push(typeof hole === "object" ? hole : String(hole));
  });
  return assemble(parts);
}

/** For text that Ninefold's own code spells out. */
export const keyword = (text: string): Sql => assemble([text]);

export const identifier = (name: string): Sql => assemble([quote(name)]);

export const parameter = (slot: Slot): Sql => ({ parts: [slot], size: 4, raises: false });

export const raising = (fragment: Sql): Sql => ({ ...fragment, raises: true });

/** Short enough to be written twice, however deeply that is nested. */
export const isShort = (fragment: Sql): boolean => fragment.size <= 300 && !fragment.raises;

export const joined = (fragments: readonly Sql[], separator = ", "): Sql =>
  assemble(fragments.flatMap((fragment, index) => (index === 0 ? [fragment] : [separator, fragment])));

export const NOTHING = keyword("");
export const TRUE = keyword("TRUE");
export const FALSE = keyword("FALSE");

// A condition is true where it holds, and either false or null where it does not. That spares it the `coalesce`
// that would hide its columns from the planner, and is why `unless` is the only way to turn one round.

export function and(...conditions: readonly (Sql | undefined)[]): Sql {
  const all = connect(conditions, " AND ", TRUE, FALSE);
  if (!all.raises || conditions.includes(all)) return all;
  return { ...all, conjuncts: conditions.flatMap((one) => one?.conjuncts ?? one ?? []) };
}

export const or = (...conditions: readonly (Sql | undefined)[]): Sql => connect(conditions, " OR ", FALSE, TRUE);

function connect(conditions: readonly (Sql | undefined)[], word: string, neutral: Sql, decisive: Sql): Sql {
  if (conditions.includes(decisive)) return decisive;
  const open = [...new Set(conditions)].filter((one): one is Sql => one !== undefined && one !== neutral);
  return open.length > 1 ? sql`(${joined(open, word)})` : (open[0] ?? neutral);
}

export function unless(condition: Sql): Sql {
  if (condition === TRUE) return FALSE;
  return condition === FALSE ? TRUE : sql`(${condition} IS NOT TRUE)`;
}

/** The same condition in a form for which no planner picks an index, or another table to start from. */
export const opaque = (condition: Sql): Sql =>
  condition === TRUE || condition === FALSE ? condition : sql`(${condition} IS TRUE)`;

/** Unlike `AND`, which planners reorder, this is sure to leave `value` alone where the guard fails. */
export const guarded = (guard: Sql, value: Sql): Sql =>
  guard === TRUE ? value : sql`CASE WHEN ${guard} THEN ${value} END`;

export function render(statement: Sql): Plan {
  const numbers = new Map<Slot, number>();
  const pieces: string[] = [];
  const write = (part: string | Slot | Sql): void => {
    if (typeof part === "string") pieces.push(part);
    else if (typeof part === "object") part.parts.forEach(write);
    else {
      if (!numbers.has(part)) numbers.set(part, numbers.size + 1);
      pieces.push(`$${numbers.get(part)}`);
    }
  };
  write(statement);
  if (numbers.size > MAX_PARAMETERS) throw new QueryTooLarge();
  return { text: pieces.join(""), slots: [...numbers.keys()] };
}
