import type { ReactNode } from "react";
import type { JsonObject } from "../../../expr/json.ts";
import type { EntityView, FieldView } from "../../../protocol/app.ts";
import type { RecordJson } from "../../../protocol/wire.ts";
import { useHistory } from "../../api/history.ts";
import { Notice } from "../../components/feedback.tsx";
import { numberAt, valueAt } from "../../values/record-json.ts";
import { fieldText, useDisplay } from "../../values/value-text.ts";
import type { Draft } from "./draft.ts";

/** The record as the form began with it, and as someone else has saved it since. */
export interface Conflict {
  readonly before: JsonObject;
  readonly current: RecordJson;
}

interface ConflictNoticeProps {
  readonly entity: EntityView;
  readonly conflict: Conflict;
  readonly draft: Draft;
}

export function ConflictNotice({ entity, conflict: { before, current }, draft }: ConflictNoticeProps): ReactNode {
  const display = useDisplay();
  const { words, formats } = display;
  const since = useHistory(entity, current.id).data?.filter(
    ({ version }) => version > (numberAt(before, "version") ?? 0),
  );
  const names = [...new Set(since?.flatMap((entry) => entry.by_name ?? []))];
  const differs = ({ name }: FieldView): boolean =>
    JSON.stringify(valueAt(before, name)) !== JSON.stringify(valueAt(current, name));
  const changed = entity.fields.filter(
    (field) => (field.origin !== "builtIn" || field.name === "state") && differs(field),
  );

  return (
    <Notice tone="amber">
      <strong>{words.form.conflict(names.length > 0 ? formats.list(names) : words.record.someone)}</strong>
      <ul className="conflict">
        {changed.map((field) => (
          <li key={field.name}>
            {field.via
              ? words.record.fieldChanged(field.label)
              : words.form.nowIs(field.label, fieldText(display, field, current) || words.common.notSet)}
            {draft.values.has(field.name) && <em> {words.form.youChangedToo}</em>}
          </li>
        ))}
      </ul>
      <p>{words.form.conflictHint}</p>
    </Notice>
  );
}
