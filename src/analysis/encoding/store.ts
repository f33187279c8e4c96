import { DAY_MINUTES } from "../../expr/clock-text.ts";
import { type TextSyntax, textFormatOf } from "../../expr/text-format.ts";
import { USER } from "../../expr/tree.ts";
import { isOrderedList, itemType, type Type } from "../../expr/type.ts";
import type { Field } from "../../model/field.ts";
import {
  and,
  atMost,
  below,
  between,
  equal,
  FALSE,
  implies,
  integer,
  not,
  or,
  type Term,
  TRUE,
  type Unknown,
} from "../logic/term.ts";
import { fromTruth, type List, type Scalar, type Symbolic, sequenceOf } from "./symbolic.ts";
import type { Unknowns } from "./unknowns.ts";

/** Somewhere that the solver may put any value of a type: a stored field, or a value in a request. */
export interface Column {
  /** Unique in the context. */
  readonly key: string;
  readonly type: Type;
  readonly format?: Field["format"];
  readonly neverEmpty: boolean;
  /** It gets its value during the request, so it may point to a record that the request has made. */
  readonly isLate?: boolean;
}

const MOST_UNITS = 10n ** 15n;
const MOST_DAYS = 700_000;
/** Room for the caller and two others, without whom an explanation would be full of coincidences. */
const FEWEST_USERS = 3;

/** The data before a request. It assumes only what no write, import or migration can make untrue. */
export class Store {
  /** The entities that the question has touched, in order. In a counterexample the others have no records. */
  readonly entities = new Set([USER]);
  /** Which column each unknown belongs to. */
  readonly columns = new Map<Unknown | undefined, Column>();
  /** The texts that must have a certain form, such as email addresses. */
  readonly syntaxes = new Map<Term, TextSyntax>();
  readonly #unknowns: Unknowns;

  constructor(unknowns: Unknowns) {
    this.#unknowns = unknowns;
  }

  /** An id above those of all the entity's records, past and present. */
  nextId(entity: string): Term {
    const { size } = this.#unknowns;
    const facts = (next: Term): Term => (size === undefined ? TRUE : between(1, next, this.slots(entity).length + 1));
    this.entities.add(entity);
    return this.#unknowns.choose(`next ${entity}`, { sort: "Int", facts, fallback: 1n });
  }

  /** Whether the entity has a record with this id. */
  holds(entity: string, id: Term): Term {
    const issued = this.#issued(entity, id);
    if (this.#unknowns.size !== undefined) return issued;
    return and(issued, this.#unknowns.choose(`live ${entity}`, { sort: "Bool" }, id));
  }

  /** The ids that a bounded context can use. */
  slots(entity: string): Term[] {
    const { size } = this.#unknowns;
    const length = size === undefined ? 0 : Math.max(size, entity === USER ? FEWEST_USERS : 0);
    return Array.from({ length }, (_, index) => integer(index + 1));
  }

  /** `at` is the record's id, or nothing for a value in a request. */
  read(column: Column, ...at: Term[]): Symbolic {
    const item = itemType(column.type);
    if (item.kind === "record") this.entities.add(item.entity);
    if (isOrderedList(column.type)) return this.#sequence(column, item, at);
    return column.type.kind === "list" ? this.#list(column, item, at) : this.#scalar(column, at);
  }

  /** Within one request a reference can outlive its target, so it is only known to have had one. */
  #issued(entity: string, id: Term): Term {
    return and(atMost(integer(1), id), below(id, this.nextId(entity)));
  }

  #choose(column: Column, part: string, parts: Omit<Unknown, "id">, at: readonly Term[]): Term {
    const term = this.#unknowns.choose(`${column.key} ${part}`, parts, ...at);
    this.columns.set(term.unknown, column);
    return term;
  }

  #scalar(column: Column, at: readonly Term[]): Scalar {
    const { type, neverEmpty } = column;
    const facts = ({ args }: Term): Term => {
      const { empty, value } = this.#scalar(column, args);
      return type.kind === "record" && column.isLate ? TRUE : implies(not(empty), this.#fits(type, value));
    };
    const empty = neverEmpty ? FALSE : this.#choose(column, "empty", { sort: "Bool", facts, fallback: 1n }, at);
    if (type.kind === "boolean") return { ...fromTruth(this.#choose(column, "value", { sort: "Bool" }, at)), empty };

    const yields = type.kind === "record" ? type.entity : undefined;
    const [option] = type.kind === "choice" ? type.options : [];
    const fallback = option === undefined ? 1n : this.#unknowns.codes.numberOf(type, option);
    const value = this.#choose(column, "value", { sort: "Int", facts, yields, fallback }, at);
    const { syntax } = textFormatOf(column);
    if (syntax) this.syntaxes.set(value, syntax);
    return { empty, value: type.kind === "datetime" && this.#unknowns.size ? this.#unknowns.instant(value) : value };
  }

  #fits(type: Type, value: Term): Term {
    const { codes, size } = this.#unknowns;
    if (type.kind === "record") return this.#issued(type.entity, value);
    if (type.kind === "choice") return or(...type.options.map((option) => equal(value, codes.text(option))));
    if (type.kind === "time") return between(0, value, DAY_MINUTES - 1);
    if (size === undefined) return TRUE;
    if (type.kind === "elapsed") return between(-MOST_DAYS * DAY_MINUTES, value, MOST_DAYS * DAY_MINUTES);
    if (type.kind === "date") return between(-MOST_DAYS, value, MOST_DAYS);
    return type.kind === "number" ? between(-MOST_UNITS, value, MOST_UNITS) : TRUE;
  }

  /** Unlike a stored list, it may hold a value twice. So it is known by its positions, and not by its members. */
  #sequence(column: Column, type: Type, at: readonly Term[]): List {
    const when = (position: Term): Term => this.#choose(column, "has", { sort: "Bool" }, [...at, position]);
    const item = (position: Term): Scalar =>
      this.#scalar({ key: `${column.key} item`, type, neverEmpty: true }, [...at, position]);
    return sequenceOf(column.key, this.#unknowns.size !== undefined, when, item);
  }

  #list(column: Column, item: Type, at: readonly Term[]): List {
    const has = (value: Term): Term => this.#choose(column, "has", { sort: "Bool" }, [...at, value]);
    if (item.kind === "choice") {
      return item.options
        .map((option) => this.#unknowns.codes.text(option))
        .map((value) => ({ when: has(value), value }));
    }
    if (item.kind !== "record") return [{ kind: item.kind, when: has }];
    const when = (id: Term): Term => and(has(id), column.isLate ? TRUE : this.#issued(item.entity, id));
    if (this.#unknowns.size === undefined) return [{ kind: item.entity, when }];
    return this.slots(item.entity).map((id) => ({ when: when(id), value: id }));
  }
}
