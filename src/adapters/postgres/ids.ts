import { type Guard, READ_ONLY, type Transaction } from "../../engine/context/ports.ts";
import { quote, tableName } from "../../sql/names.ts";

const SEQUENCE = "pg_get_serial_sequence($1, 'id')::regclass";
const NEXT = `nextval(${SEQUENCE})`;
const SPARE_OR_NEXT = `CASE WHEN pg_sequence_last_value(${SEQUENCE}) = $2 THEN $3 ELSE ${NEXT} END`;

/** Consecutive ids. */
interface Run {
  first: number;
  readonly last: number;
}

/** The later of two runs, with the earlier if no id lies between them. */
function latestRun(one: Run, other: Run): Run {
  const [earlier, later] = one.last < other.last ? [one, other] : [other, one];
  return earlier.last + 1 === later.first ? { first: earlier.first, last: later.last } : later;
}

/**
 * Hands out ids from each table's sequence. A sequence never goes back, so the ids of attempts that were rolled back
 * are kept here, and used for as long as nobody has drawn a later one. Without concurrency there are then no gaps.
 */
export class Ids {
  /** By entity. None is empty. */
  readonly #spare = new Map<string, Run>();

  async next(transaction: Transaction & Required<Guard>, entity: string): Promise<number> {
    const table = quote(tableName({ name: entity }));
    const spare = this.#spare.get(entity);
    const candidate = spare ? spare.first++ : null;
    if (candidate === spare?.last) this.#spare.delete(entity);
    const [drawing, parameters] = spare ? [SPARE_OR_NEXT, [table, spare.last, candidate]] : [NEXT, [table]];
    const [[drawn, highest] = []] = await transaction.query(
      `SELECT ${drawing}, (SELECT max(id) FROM ${table})`,
      parameters,
      READ_ONLY,
    );
    const id = Number(drawn);
    if (id !== candidate && this.#spare.get(entity) === spare) this.#spare.delete(entity);
    return id > Number(highest) ? id : this.#afterHighest(transaction, table);
  }

  /** Only for ids that are known not to have been stored: at least one, in the order in which they were drawn. */
  giveBack(entity: string, ids: readonly number[]): void {
    const start = ids.findLastIndex((id, index) => ids[index - 1] !== id - 1);
    const given = { first: ids[start] as number, last: ids.at(-1) as number };
    const spare = this.#spare.get(entity);
    this.#spare.set(entity, spare ? latestRun(spare, given) : given);
  }

  /** Rows were inserted with ids of their own. Moving a sequence is safe only while nobody else draws from it. */
  async #afterHighest(transaction: Transaction & Required<Guard>, table: string): Promise<number> {
    await transaction.lock("everything");
    const [[id] = []] = await transaction.query(
      `SELECT setval(${SEQUENCE}, greatest(nextval(${SEQUENCE}), (SELECT max(id) + 1 FROM ${table})))`,
      [table],
    );
    return Number(id);
  }
}
