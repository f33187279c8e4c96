import type { EntityView, FieldView } from "../../../protocol/app.ts";
import type { RecordJson } from "../../../protocol/wire.ts";
import { quoted } from "../../data/filters.ts";
import type { PlacedPanel } from "../../data/placed-panel.ts";
import { listFirst, readTotals } from "../../data/records.ts";
import { type Column, selectionFor } from "../../fields/values/column.ts";
import type { Display } from "../../fields/values/display.ts";
import { namingFields } from "../../fields/values/value-text.ts";
import { type Tone, toneAt, toneOfValue } from "../../kit/tone.ts";
import type { Words } from "../../words/use-words.ts";

// A board's column is a lane here, since a `Column` is a field that is shown.

export interface Board {
  readonly entity: EntityView;
  readonly panel: PlacedPanel;
  /** The state, or a choice. */
  readonly by: FieldView;
  /** What each card shows. */
  readonly columns: readonly Column[];
}

export interface Lane {
  /** `null` for the records whose value is empty, or hidden from this person. */
  readonly value: string | null;
  readonly label: string;
  readonly tone: Tone;
  readonly count: number;
  /** The first of them. */
  readonly records: readonly RecordJson[];
}

export interface Card {
  readonly record: RecordJson;
  readonly lane: Lane;
}

export interface Move extends Card {
  readonly to: Lane;
}

export const CARDS_AT_A_TIME = 25;

export const isByState = ({ entity, by }: Board): boolean => by.name === "state" && entity.states.length > 0;

export interface LaneQuery {
  readonly q: string;
  /** How many cards to fetch, for the lanes where more were asked for. */
  readonly wanted: readonly (readonly [Lane["value"], number])[];
}

/** All lanes arrive together, so that a card that has moved is never shown in two. */
export async function loadLanes(
  board: Board,
  query: LaneQuery,
  { app, words }: Display,
  signal: AbortSignal,
): Promise<Lane[]> {
  const { entity, panel, by, columns } = board;
  const scope = { panel: panel.scope, q: query.q };
  const totals = await readTotals(entity, { ...scope, by: by.name }, signal);
  const counts = new Map(totals.items.map(({ key, value }) => [key, Number(value)]));
  const { fields, expand } = selectionFor(columns);
  const selection = {
    fields: [...new Set([...fields, ...namingFields(entity), by.name, "version"])],
    expand,
    sort: panel.sort,
    actions: panel.buttons.length > 0,
  };

  return Promise.all(
    headingsOf(board, counts.has(null), words).map(async (heading) => {
      const count = counts.get(heading.value) ?? 0;
      if (count === 0) return { ...heading, count, records: [] };
      const where = heading.value === null ? `${by.name} is empty` : `${by.name} = ${quoted(heading.value)}`;
      const wanted = new Map(query.wanted).get(heading.value) ?? CARDS_AT_A_TIME;
      const { items } = await listFirst(app, entity, { ...scope, ...selection, where }, wanted, signal);
      return { ...heading, count, records: items };
    }),
  );
}

function headingsOf(board: Board, anyEmpty: boolean, words: Words): Pick<Lane, "value" | "label" | "tone">[] {
  const { entity, by } = board;
  const byState = isByState(board);
  const options = by.options.map(({ value, label }, index) => ({
    value,
    label,
    tone: toneOfValue(entity, by, value) ?? toneAt(index),
  }));
  if (byState) options.sort((left, right) => entity.flow.indexOf(left.value) - entity.flow.indexOf(right.value));
  if (!anyEmpty && (byState || by.required || !by.updatable)) return options;
  return [{ value: null, label: byState ? words.common.restricted : words.common.notSet, tone: "grey" }, ...options];
}

/** The lanes as they will be if the move succeeds. */
export function withMove(lanes: readonly Lane[], { record, to }: Move): readonly Lane[] {
  return lanes.map((lane) => {
    const others = lane.records.filter(({ id }) => id !== record.id);
    const holdsIt = others.length < lane.records.length;
    if (lane.value !== to.value) return holdsIt ? { ...lane, count: lane.count - 1, records: others } : lane;
    return holdsIt ? lane : { ...lane, count: lane.count + 1, records: [record, ...others] };
  });
}
