import type { JsonObject } from "../../expr/json.ts";
import type { Value } from "../../expr/value.ts";
import { msg } from "../../messages/message.ts";
import type { Entity } from "../../model/entity.ts";
import type { Context } from "../context/context.ts";
import { refused } from "../context/refusal.ts";
import { yieldIfDue } from "../scheduling/time-slice.ts";
import { AnswerTooLarge } from "./answer-budget.ts";
import { requireReadGrant, shapeOf } from "./criteria.ts";
import { complete, needsCompleting, needsFilling, readDrafts } from "./expansion.ts";
import { Listing, type ListShape } from "./listing.ts";
import { LookUp } from "./look-up.ts";
import { withTitles } from "./page-text.ts";
import { PlanCache } from "./plan-cache.ts";
import type { Draft } from "./projection.ts";
import { type Outline, outlineOf, type Selection, selectionShape } from "./selection.ts";
import { Titles } from "./titles.ts";

export { readTitles } from "./titles.ts";
export type { Selection };

export interface ListQuery extends ListShape {
  readonly limit?: number;
  /** The last page's `next`. */
  readonly after?: string;
  readonly count?: boolean;
}

export interface RecordPage {
  readonly items: JsonObject[];
  readonly next: string | null;
  readonly count?: number;
}

const DEFAULT_LIMIT = 50;
const STREAMED_PAGE = 250;

const listings = new PlanCache<Listing>();
const outlines = new PlanCache<Outline>();
const fieldLookUp = new LookUp<Set<string>>();

function listingFor(context: Context, entity: Entity, query: ListQuery): Listing {
  const { model } = context.app;
  requireReadGrant(context, entity);
  const limit = limitOf(query, model.options.maxPage);
  const { sort, group, countUpTo } = query;
  const shape = JSON.stringify([entity.name, limit, sort, group, countUpTo, shapeOf(query), selectionShape(query)]);
  return listings.get(context, shape, () => new Listing(context, entity, query, limit));
}

export async function listRecords(context: Context, entity: Entity, query: ListQuery): Promise<RecordPage> {
  const listing = listingFor(context, entity, query);
  const { items, next } = await listing.page(context, query.after, query.variables);
  await complete(context, listing.outline, items);
  const count = query.count ? await countOf(context, listing, query, items.length, next) : undefined;
  return count === undefined ? { items, next } : { items, next, count };
}

/** The JSON of what `listRecords` gives. `annotate` may add members to its records. */
export async function listRecordsAsText(
  context: Context,
  entity: Entity,
  query: ListQuery,
  annotate?: (records: readonly Draft[]) => Promise<void>,
): Promise<string> {
  const listing = listingFor(context, entity, query);
  const { outline } = listing;
  const { after, variables } = query;
  const page = (await listing.pageText(context, after, variables)) ?? (await listing.page(context, after, variables));
  let items = typeof page.items === "string" ? `[${page.items}]` : page.items;
  if (typeof items !== "string" || annotate || needsFilling(outline)) {
    const drafts: Draft[] = typeof items === "string" ? JSON.parse(items) : items;
    await complete(context, outline, drafts);
    await annotate?.(drafts);
    items = JSON.stringify(drafts);
  } else if (outline.titles) items = await withTitles(context, outline, items);
  const length = "length" in page ? page.length : page.items.length;
  const count = query.count ? await countOf(context, listing, query, length, page.next) : undefined;
  return `{"items":${items},"next":${JSON.stringify(page.next)}${count === undefined ? "" : `,"count":${count}`}}`;
}

/** A list that fits on its first page needs no counting. */
const countOf = async (context: Context, listing: Listing, query: ListQuery, onPage: number, next: string | null) =>
  query.after === undefined && next === null
    ? onPage
    : listing.counter.count(context, query.variables, next === null ? onPage : onPage + 1);

/**
 * The whole list, a page at a time. Which records come, and in which order, is settled at the start; their values
 * are read page by page, and one that has gone by then, or out of the caller's sight, is left out.
 */
export async function streamRecords(
  context: Context,
  entity: Entity,
  shape: ListShape,
): Promise<{ count: number; pages: AsyncIterable<JsonObject[]> }> {
  requireReadGrant(context, entity);
  const listing = new Listing(context, entity, shape, STREAMED_PAGE);
  const ids = await listing.ids(context, shape.variables);
  return { count: ids.length, pages: pagesOf(context, listing.outline, ids) };
}

/** Of the whole list, in its order. */
export function listIds(context: Context, entity: Entity, shape: ListShape): Promise<number[]> {
  requireReadGrant(context, entity);
  return new Listing(context, entity, shape, STREAMED_PAGE).ids(context, shape.variables);
}

/** Pages get shorter where the records are too large for one answer. */
async function* pagesOf(context: Context, outline: Outline, ids: readonly number[]): AsyncGenerator<JsonObject[]> {
  for (let start = 0, length = STREAMED_PAGE; start < ids.length; ) {
    await yieldIfDue();
    const wanted = ids.slice(start, start + length);
    try {
      const found = await readDrafts(context, outline, wanted);
      const page = wanted.map((id) => found.get(id)).filter((record) => record !== undefined);
      await complete(context, outline, page);
      start += length;
      yield page;
    } catch (error) {
      if (!(error instanceof AnswerTooLarge) || length === 1) throw error;
      length = Math.ceil(length / 4);
    }
  }
}

function limitOf({ limit }: ListQuery, most: number): number {
  if (limit === undefined) return Math.min(DEFAULT_LIMIT, most);
  if (Number.isInteger(limit) && limit >= 1 && limit <= most) return limit;
  throw refused("BAD_REQUEST", msg("read.limit", { most }));
}

function outlineFor(context: Context, entity: Entity, selection: Selection): Outline {
  const { fields, expand, titles, withoutLinks } = selection;
  const isWhole = fields === undefined && expand === undefined && !withoutLinks;
  const plain = titles ? `${entity.name} with titles` : entity.name;
  const shape = isWhole ? plain : JSON.stringify([entity.name, selectionShape(selection)]);
  return outlines.get(context, shape, () => outlineOf(context.app.model, entity, selection));
}

/** Whether `readRecord` takes one statement at most. */
export const isReadAtOnce = (context: Context, entity: Entity, selection: Selection): boolean =>
  !needsCompleting(outlineFor(context, entity, selection));

/**
 * Nothing if the record is missing or the caller may not read it, which look the same. `stored` are its values, where
 * they are at hand. They only tell which titles to ask for in the same round trip.
 */
export async function readRecord(
  context: Context,
  entity: Entity,
  id: number,
  selection: Selection = {},
  stored?: ReadonlyMap<string, Value>,
): Promise<JsonObject | undefined> {
  const outline = outlineFor(context, entity, selection);
  const reading = readDrafts(context, outline, [id]);
  if (!needsCompleting(outline)) return (await reading).get(id);
  const titles = new Titles(context);
  if (stored && outline.titles && context.connection.send) await Promise.all([reading, titles.expect(outline, stored)]);
  const record = (await reading).get(id);
  if (record !== undefined) await complete(context, outline, [record], titles);
  return record;
}

/** The fields that the caller may read on this record, `via` fields too, or nothing if they may not read it at all. */
export async function readableFields(context: Context, entity: Entity, id: number): Promise<Set<string> | undefined> {
  return (await readableFieldsOfEach(context, entity, [id])).get(id);
}

export function readableFieldsOfEach(
  context: Context,
  entity: Entity,
  ids: readonly number[],
): Promise<Map<number, Set<string>>> {
  return fieldLookUp.read(context, entity, ids, "", (projection) => {
    const tests = [...entity.fields.values()].map((field) => ({ name: field.name, test: projection.readable(field) }));
    return (cells) => new Set(tests.filter(({ test }) => test?.(cells)).map(({ name }) => name));
  });
}
