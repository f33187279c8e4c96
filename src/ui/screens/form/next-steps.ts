import type { JsonObject } from "../../../expr/json.ts";
import type { Duration } from "../../../expr/value.ts";
import type { AppView, EntityView } from "../../../protocol/app.ts";
import type { RecordJson } from "../../../protocol/wire.ts";
import { numberAt, textAt } from "../../data/record-json.ts";
import { readFromTab, storeInTab } from "../../data/tab-storage.ts";
import { stateOf } from "../../fields/values/value-text.ts";
import type { Words } from "../../words/use-words.ts";

/** What is sure to follow once a form with these values has been saved, in sentences. */
export function nextSteps(app: AppView, words: Words["forms"], entity: EntityView, values: JsonObject): string[] {
  const { state, mailTo = [], timer } = entity.afterCreation ?? {};
  const sendsMail = app.entrance.mail || app.demoPeople !== null;
  const addresses = new Set(mailTo.flatMap((field) => textAt(values, field)?.trim() || []));
  return [
    ...(sendsMail ? [...addresses].map((address) => words.mailSent({ address })) : []),
    ...(state === undefined ? [] : [words.hasState({ state })]),
    ...(timer === undefined ? [] : [words.timer({ state: timer.state, time: spelled(app.locale, timer.after) })]),
  ];
}

function spelled(locale: string, { months, days, minutes }: Duration): string {
  const amounts = { month: months, day: days, hour: Math.floor(minutes / 60), minute: minutes % 60 };
  const parts = Object.entries(amounts)
    .filter(([, amount]) => amount > 0)
    .map(([unit, amount]) => amount.toLocaleString(locale, { style: "unit", unit, unitDisplay: "long" }));
  return new Intl.ListFormat(locale).format(parts);
}

const keyOf = (entity: EntityView, { id }: RecordJson): string => `next ${entity.name} ${id}`;

interface Told {
  /** The label of the state that the sentences speak of. */
  readonly state: string | undefined;
  readonly sentences: readonly string[];
}

/** For the page of the new record, which may be reached by a link that loads the application afresh. */
export const keepNextSteps = (entity: EntityView, record: RecordJson, sentences: readonly string[]): void =>
  storeInTab(keyOf(entity, record), { state: entity.afterCreation?.state, sentences } satisfies Told);

/** Nothing unless this tab created the record, and what was said then still holds. */
export function keptNextSteps(entity: EntityView, record: RecordJson): readonly string[] | undefined {
  const told = readFromTab<Told>(keyOf(entity, record));
  const state = entity.states.find(({ name }) => name === stateOf(entity, record))?.label;
  const stillHolds = told?.state === state || numberAt(record, "version") === 1;
  return stillHolds ? told?.sentences : undefined;
}
