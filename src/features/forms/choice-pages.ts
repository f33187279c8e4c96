import { readersLanguage } from "../../engine/context/application.ts";
import type { Context } from "../../engine/context/context.ts";
import { type Criteria, termsOf } from "../../engine/read/criteria.ts";
import { type ListQuery, listRecords, type RecordPage } from "../../engine/read/records.ts";
import { not } from "../../expr/build.ts";
import { keysAround } from "../../expr/sort-key.ts";
import { fold } from "../../expr/text.ts";
import type { Expr } from "../../expr/tree.ts";
import type { Value } from "../../expr/value.ts";
import { labelIn } from "../../messages/format.ts";
import type { Entity } from "../../model/entity.ts";
import { memoize } from "../../model/lookup.ts";
import type { Choice, Choices, ChoicesRequest } from "../../protocol/wire.ts";
import { collationOf } from "../../sql/order-column.ts";
import { choiceSearchOf, END_KEY, FIRST_KEY, NUMBER, numberIn, TYPED } from "./choice-search.ts";

const MOST_CHOICES = 30;

/** Marks a cursor among the titles that start with what was typed. No other cursor has this sign. */
const AMONG_STARTS = "~";

/** Plans are kept by the identity of their conditions. */
const negated = memoize((condition: Expr) => not(condition));

/**
 * Records that `q` names outright lead the first page, and may come again on a later one. Titles that start with it
 * come before the other matches: they are the likeliest, and an index has them side by side however many they are.
 */
export async function searchChoices(
  context: Context,
  target: Entity,
  admitted: Criteria,
  { q = "", after }: ChoicesRequest,
): Promise<Choices> {
  const { model } = context.app;
  const search = choiceSearchOf(model, target);
  const most = Math.min(MOST_CHOICES, model.options.maxPage);
  const hasWords = termsOf(model, q).length > 0;
  const text = q.normalize("NFC").trim();
  const keys = keysAround(text, collationOf(model));
  const upTo = (end = ""): [string, Value][] => [
    [FIRST_KEY, keys?.first ?? ""],
    [END_KEY, end],
  ];
  const find = (query: ListQuery, inputs: [string, Value][] = []): Promise<RecordPage> =>
    listRecords(context, target, {
      limit: most,
      ...query,
      limits: admitted.limits,
      variables: new Map([...(admitted.variables ?? []), ...inputs]),
      sort: target.titleField === undefined ? undefined : [target.titleField],
      fields: ["id"],
      titles: true,
    });
  const matching = { q, alsoSearched: search.texts };

  async function startsFirst(starts: Expr): Promise<RecordPage> {
    const range = upTo(keys?.afterLonger);
    const others = { ...matching, conditions: [negated(starts)] };
    if (after?.startsWith(AMONG_STARTS) === false) return find({ ...others, after }, range);
    const { items, next } = await find({ conditions: [starts], after: after?.slice(AMONG_STARTS.length) }, range);
    if (next !== null) return { items, next: AMONG_STARTS + next };
    const rest = await find({ ...others, limit: Math.max(1, most - items.length) }, range);
    return { items: [...items, ...rest.items], next: rest.next };
  }

  const page = await (search.inKeyRange && hasWords && keys
    ? startsFirst(search.inKeyRange)
    : find({ ...matching, after }));
  const found = choicesIn(page);

  if (text !== "" && after === undefined) {
    const typed = fold(text);
    const number = numberIn(typed, labelIn(readersLanguage(context.app), target));
    if (number) {
      const conditions = [number.marked ? search.hasNumber : search.goesByNumber];
      found.unshift(...choicesIn(await find({ conditions }, [[NUMBER, number.id]]), number.marked));
    }
    // Whatever is named has the words, so their index serves where the names have none.
    const narrowed = search.areNamesIndexed || !hasWords ? { picksFew: search.areNamesIndexed } : matching;
    const named = await find({ ...narrowed, conditions: [search.isNamed] }, [
      [TYPED, typed],
      ...upTo(keys?.afterEqual),
    ]);
    found.unshift(...choicesIn(named, true));
  }
  const items = found.filter(({ id }, index) => found.findIndex((other) => other.id === id) === index);
  return page.next === null ? { items, more: false } : { items, more: true, next: page.next };
}

const choicesIn = ({ items }: RecordPage, exact = false): Choice[] =>
  items.map(({ id, _title }) => ({
    id: Number(id),
    title: typeof _title === "string" ? _title : null,
    ...(exact && { exact }),
  }));
