import { type UseInfiniteQueryResult, useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import type { Json } from "../../../expr/json.ts";
import type { EntityView, FieldView } from "../../../protocol/app.ts";
import { fieldOf } from "../../../protocol/field-path.ts";
import type { UndeliveredMail } from "../../../protocol/logged-call.ts";
import type { HistoryEntry } from "../../../protocol/wire.ts";
import { useApp } from "../../data/app-context.ts";
import { DATA } from "../../data/queries.ts";
import { isEmpty, itemsOf, textAt, valueAt } from "../../data/record-json.ts";
import { apiPath } from "../../data/records.ts";
import { request } from "../../data/request.ts";
import { targetOf } from "../../fields/values/column.ts";
import { useDisplay } from "../../fields/values/display.ts";
import { withoutMarks } from "../../fields/values/markdown-text.ts";
import { Timestamp } from "../../fields/values/value-views.tsx";
import { StateBadge } from "../../kit/badge.tsx";
import { Button } from "../../kit/button.tsx";
import { ErrorState, Loading, Notice } from "../../kit/feedback.tsx";
import { useWords, type Words } from "../../words/use-words.ts";

interface FieldChange {
  readonly field: FieldView;
  readonly old: Json;
  readonly new: Json;
  readonly forgotten?: boolean;
}

interface TimelineProps {
  readonly entity: EntityView;
  readonly id: number;
  readonly history: UseInfiniteQueryResult<HistoryEntry[]>;
}

const LONGEST_QUOTE = 160;

/** Who did what to the record, newest first. */
export function Timeline({ entity, id, history }: TimelineProps): ReactNode {
  const { app, words } = useDisplay();
  const entries = history.data
    ?.flatMap((entry, position) => {
      const list = fieldOf(entity, entry.part?.list);
      const subject = entry.part ? list && targetOf(app, list) : entity;
      return subject && isWorthTelling(subject, entry) ? { subject, entry, position } : [];
    })
    .toReversed();
  return (
    <section className="record-section record-activity stack">
      <h2>{words.record.activity}</h2>
      <UndeliveredMails entity={entity} id={id} changes={history.data?.length} />
      {history.isPending && <Loading />}
      {history.isLoadingError && <ErrorState error={history.error} onRetry={history.refetch} />}
      {history.hasNextPage && <Button onClick={() => history.fetchNextPage()}>{words.record.showNewer}</Button>}
      {entries?.length === 0 && <p className="muted">{words.record.noneYet}</p>}
      <ol className="timeline">
        {entries?.map(({ subject, entry, position }) => (
          <Entry key={position} entity={subject} entry={entry} />
        ))}
      </ol>
    </section>
  );
}

const stateReached = (entity: EntityView, entry: HistoryEntry): string | undefined =>
  entity.states.length > 0 ? textAt(valueAt(entry.changes, "state"), "new") : undefined;

const changesIn = (entity: EntityView, entry: HistoryEntry): FieldChange[] =>
  Object.entries(entry.action === "create" && !entry.part ? {} : entry.changes).flatMap(([name, change]) => {
    const field = fieldOf(entity, name);
    return field && field.origin !== "builtIn" && !field.parent ? { field, ...change } : [];
  });

/** What a person did is news even if nothing shows for it. The application's own housekeeping is not. */
const isWorthTelling = (entity: EntityView, entry: HistoryEntry): boolean =>
  !entity.actionLabels.some(({ value, automatic }) => automatic && value === entry.action) ||
  stateReached(entity, entry) !== undefined ||
  entry.asked !== undefined ||
  changesIn(entity, entry).length > 0;

function Entry({ entity, entry }: { readonly entity: EntityView; readonly entry: HistoryEntry }): ReactNode {
  const { words } = useDisplay();
  const { byLink } = useWords().guest;
  const state = stateReached(entity, entry);

  function whatHappened(): string {
    if (entry.action === "create") return words.record.created;
    if (entry.action === "delete") return words.record.partDeleted;
    if (entry.action === "update") return words.record.changed;
    return entity.actionLabels.find(({ value }) => value === entry.action)?.label ?? words.record.changed;
  }

  return (
    <li>
      <div className="row">
        <strong>{whatHappened()}</strong>
        {entry.part && <span>{[entity.label, entry.part.title].filter(Boolean).join(": ")}</span>}
        {state && <StateBadge entity={entity} state={state} />}
      </div>
      {changesIn(entity, entry).map((change) => (
        <Change key={change.field.name} {...change} entry={entry} />
      ))}
      {Object.entries(entry.asked ?? {}).map(([name, { label, value }]) => (
        <p key={name} className="timeline-change">
          <span className="muted">{label}: </span>
          {itemsOf(value)
            .map((item) => answerText(item, valueAt(entry._titles, name), words))
            .join(", ")}
        </p>
      ))}
      <p className="timeline-when caption">
        {entry.by_name && `${entry.by_name} · `}
        {entry.by_token && `${words.record.byToken({ name: entry.by_token })} · `}
        {entry.by_link && `${byLink} · `}
        <Timestamp at={entry.at} />
      </p>
    </li>
  );
}

/** The question's type is not known to those who cannot take the action, so this goes by the answer alone. */
function answerText(item: Json, titles: Json | undefined, words: Words): string {
  if (typeof item === "boolean") return item ? words.common.yes : words.common.no;
  return textAt(titles, String(item)) ?? textAt(item, "name") ?? String(item);
}

function Change(props: FieldChange & { readonly entry: HistoryEntry }): ReactNode {
  const display = useDisplay();
  const quote = (value: Json): string => {
    const whole = itemsOf(value)
      .map((item) => display.itemText(props.field, item, { _titles: props.entry._titles }))
      .join(", ");
    const text = props.field.format === "markdown" ? withoutMarks(whole) : whole;
    return text.length > LONGEST_QUOTE ? `${text.slice(0, LONGEST_QUOTE).toWellFormed()}…` : text;
  };
  return (
    <p className="timeline-change">
      <span className="muted">{props.field.label}: </span>
      {props.forgotten && <em>{display.words.record.forgotten}</em>}
      {!isEmpty(props.old) && <del>{quote(props.old)}</del>} {!isEmpty(props.new) && <ins>{quote(props.new)}</ins>}
    </p>
  );
}

/** An attempt changes no record, so no live update tells of it. Most end soon after the change that asked for them. */
const SOON = { looks: 8, everyMs: 3000 };
const LATER_EVERY_MS = 60_000;

interface UndeliveredMailProps {
  readonly entity: EntityView;
  readonly id: number;
  /** How many entries the record's history has. */
  readonly changes: number | undefined;
}

function UndeliveredMails({ entity, id, changes }: UndeliveredMailProps): ReactNode {
  const [{ account }, words] = [useApp(), useWords().mail];
  const { data } = useQuery({
    queryKey: [DATA, entity.name, "undelivered-mail", id, changes],
    queryFn: ({ signal }) =>
      request<{ items: UndeliveredMail[] }>("GET", `${apiPath(entity, id)}/undelivered-mail`, { signal }),
    enabled: entity.sendsMail && account !== null && changes !== undefined,
    refetchInterval: ({ state }) => (state.dataUpdateCount < SOON.looks ? SOON.everyMs : LATER_EVERY_MS),
    gcTime: 0,
  });
  if (!data?.items.length) return null;
  return (
    <div className="undelivered-mail">
      {data.items
        .map((mail, position) => ({ ...mail, position }))
        .map(({ at, status, to, document, cause, position }) => (
          <Notice key={position} tone={status === "failed" ? "red" : "amber"}>
            <strong>{document ? words.unkept({ document }) : words[status]}</strong>
            {to.length > 0 && <span>{words.to({ addresses: to.join(", ") })}</span>}
            {cause && <span>{cause}</span>}
            <Timestamp at={at} />
          </Notice>
        ))}
    </div>
  );
}
