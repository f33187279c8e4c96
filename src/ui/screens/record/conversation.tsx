import type { ReactNode } from "react";
import { Link } from "react-router";
import { USER } from "../../../expr/tree.ts";
import type { EntityView } from "../../../protocol/app.ts";
import type { RecordJson } from "../../../protocol/wire.ts";
import { Badge } from "../../components/badge.tsx";
import { recordPath } from "../../navigation/paths.ts";
import type { Column } from "../../values/column.ts";
import { FieldValue } from "../../values/field-value.tsx";
import { isEmpty, textAt, valueAt } from "../../values/record-json.ts";
import { untitled, useDisplay } from "../../values/value-text.ts";

interface ConversationProps {
  readonly entity: EntityView;
  /** The long text that each record mostly is. */
  readonly text: Column;
  readonly columns: readonly Column[];
  readonly records: readonly RecordJson[];
}

/** Parts that are read one after another, each in full, under who wrote it and when. */
export function Conversation({ entity, text, columns, records }: ConversationProps): ReactNode {
  const { app, formats } = useDisplay();
  const author = columns.find(({ field }) => field.type.kind === "record" && field.type.entity === USER);
  const others = columns.filter(
    (column) => column !== text && column !== author && (column.field.origin !== "builtIn" || column.path === "state"),
  );
  const flags = others.filter(({ field }) => field.type.kind === "boolean");
  const extras = others.filter((column) => !flags.includes(column));

  return (
    <ol className="conversation">
      {records.map((record) => {
        const written = textAt(record, "created_at");
        const has = ({ path }: Column): boolean => !isEmpty(valueAt(record, path)) && valueAt(record, path) !== false;
        return (
          <li key={record.id} className="card">
            <div className="row">
              {author && has(author) && (
                <strong>
                  <FieldValue column={author} record={record} manner="plain" />
                </strong>
              )}
              <Link className="reference muted" to={recordPath(app, entity, record.id)}>
                <span className="truncate">{written ? formats.datetime(written) : untitled(entity, record.id)}</span>
              </Link>
              {flags.filter(has).map(({ path, label, field }) => (
                <Badge key={path} tone={field.creatable ? "amber" : "grey"}>
                  {label}
                </Badge>
              ))}
            </div>
            <FieldValue column={text} record={record} manner="full" />
            {extras.filter(has).map((column) => (
              <div key={column.path}>
                {column.field.type.kind !== "file" && <span className="muted">{column.label}: </span>}
                <FieldValue column={column} record={record} manner="full" />
              </div>
            ))}
          </li>
        );
      })}
    </ol>
  );
}
