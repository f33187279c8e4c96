import type { ReactNode } from "react";
import type { JsonObject } from "../../../expr/json.ts";
import type { EntityView } from "../../../protocol/app.ts";
import { useHistory } from "../../data/queries.ts";
import { numberAt } from "../../data/record-json.ts";
import { useDisplay } from "../../fields/values/display.ts";
import { fieldText, titleOf } from "../../fields/values/value-text.ts";
import { Notice } from "../../kit/feedback.tsx";
import { type Conflict, changedFields, changedParts, type PartConflict } from "./conflict.ts";
import { type Draft, partKey } from "./draft.ts";

interface ConflictNoticeProps {
  readonly entity: EntityView;
  readonly conflict: Conflict;
  readonly draft: Draft;
}

export function ConflictNotice({ entity, conflict, draft }: ConflictNoticeProps): ReactNode {
  const { app, words, formats } = useDisplay();
  const { before, current } = conflict;
  const parts = changedParts(app, entity, conflict);
  // Where only parts have changed, the parent's history does not say who it was.
  const changedPart =
    numberAt(before, "version") === numberAt(current, "version") && parts.find((part) => part.current);
  const witness = changedPart || { entity, id: current.id, before };
  const since = useHistory(witness.entity, witness.id).data?.filter(
    ({ version }) => version > (numberAt(witness.before, "version") ?? 0),
  );
  const names = [...new Set(since?.flatMap((entry) => entry.by_name ?? []))];

  return (
    <Notice tone="amber">
      <strong>{words.form.conflict({ who: names.length > 0 ? formats.list(names) : words.record.someone })}</strong>
      <ul className="conflict">
        <Changes entity={entity} before={before} current={current} typed={draft} />
        {parts.map((part) => {
          const key = partKey(part.list.name, part.id);
          return <PartChanges key={key} part={part} typed={draft.parts.find((other) => other.key === key)} />;
        })}
      </ul>
      <p>{words.form.conflictHint}</p>
    </Notice>
  );
}

interface ChangesProps {
  readonly entity: EntityView;
  readonly before: JsonObject;
  readonly current: JsonObject;
  readonly typed: Draft | undefined;
  /** The part's name, where these are a part's changes. */
  readonly of?: string;
}

function Changes({ entity, before, current, typed, of }: ChangesProps): ReactNode {
  const display = useDisplay();
  const { form, common } = display.words;
  return changedFields(entity, before, current).map((field) => (
    <li key={field.name}>
      {of && `${of}: `}
      {form.nowIs({ field: field.label, value: fieldText(display, field, current) || common.notSet })}
      {typed?.values.has(field.name) && <em> {form.youChangedToo}</em>}
    </li>
  ));
}

function PartChanges({ part, typed }: { readonly part: PartConflict; readonly typed: Draft | undefined }): ReactNode {
  const display = useDisplay();
  const { words } = display;
  const { entity, before, current } = part;
  const name = titleOf(display, entity, before ?? current ?? {});
  if (before && current) return <Changes entity={entity} before={before} current={current} typed={typed} of={name} />;
  return (
    <li>
      {current ? words.form.partAdded({ name }) : words.record.deleted({ title: name })}
      {before && typed && <em> {words.form.addsAgain}</em>}
    </li>
  );
}
