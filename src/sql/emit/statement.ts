import type { Entity } from "../../model/entity.ts";
import type { Model } from "../../model/model.ts";
import type { Dialect } from "../dialect.ts";
import { keyword, QueryTooLarge, type Sql } from "../fragment.ts";

/** What a plan knows of its caller. Who exactly that is comes as a parameter. */
export interface Reader {
  readonly roles: ReadonlySet<string>;
  readonly trusted: boolean;
  /** The field that their link is in. `holds` is false for any other, so it costs other callers nothing. */
  readonly link?: { readonly entity: string; readonly field: string };
}

/**
 * The plans for `me in chain(owner.manager)` over many rows. They give the same answer.
 *
 * - `down` walks down from `me`, and lets an index find the rows of those below.
 * - `sift` walks down too, and then tests the rows in their order.
 * - `up` walks up from each row.
 */
export type ChainWalk = "down" | "sift" | "up";

/**
 * What is tested on each row as the rows come in their order, and so kept from the planner.
 *
 * - `words`: a search, which then leaves the word index alone.
 * - `all`: that, the grants, and the conditions that follow a reference.
 */
export type Sifting = "words" | "all";

/**
 * A statement wants the records of some days, which are few beside all that one person has.
 *
 * - `bounded`: one field lies between two moments.
 * - `recent`: what starts or ends after some moment, so no one index has its records side by side.
 */
export type SoughtPeriod = "bounded" | "recent";

export interface Descent {
  readonly entity: Entity;
  /** Selects the ids of all that the walk finds. */
  readonly below: Sql;
}

const MAX_NODES = 20_000;
const MAX_DEPTH = 600;

/** The state of one statement while its SQL is being made. */
export class Statement {
  readonly model: Model;
  readonly dialect: Dialect;
  readonly reader: Reader;
  /** Some loop in it goes over more than one record's own children. */
  mayScan = false;
  /** Every derived field is inlined, even if it is kept in a column, and no stored sort key is read. */
  ignoresKept = false;
  /** A sum goes over its items, even if their subtotals are kept. */
  ignoresSubtotals = false;
  /** The entity that is being imported in bulk. */
  importing: string | undefined;
  /** Set where many records are tested. */
  chainWalk: ChainWalk | undefined;
  sifting: Sifting | undefined;
  /** The positions of a search's terms, the rarest first, if a sample has told. */
  termsByRarity: readonly number[] | undefined;
  /** It starts from the records that each grant lets the caller read, since those are few. */
  gathers = false;
  /** A page gathers its candidates and sorts them. No index is walked for their order. */
  sortsFirst = false;
  /** All of a search's candidates are put in order before any is tested for its words. */
  testsWordsLast = false;
  period: SoughtPeriod | undefined;
  /** The walks down a chain that it has made so far. */
  readonly descents: Descent[] = [];
  private aliases = 0;
  private nodes = 0;
  private depth = 0;

  constructor(model: Model, dialect: Dialect, reader: Reader) {
    this.model = model;
    this.dialect = dialect;
    this.reader = reader;
  }

  nextNumber(): number {
    return ++this.aliases;
  }

  nextAlias(): Sql {
    return keyword(`t${this.nextNumber()}`);
  }

  /** Computed fields and grants are inlined, so a short expression can stand for a huge one. */
  visit<Result>(emit: () => Result): Result {
    if (++this.nodes > MAX_NODES || ++this.depth > MAX_DEPTH) throw new QueryTooLarge();
    const result = emit();
    this.depth--;
    return result;
  }
}
