import { Bell, Code, Globe, type LucideIcon, Mail } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Link } from "react-router";
import { USER } from "../../../expr/tree.ts";
import type { EntityView } from "../../../protocol/app.ts";
import { entityNamedIn } from "../../../protocol/field-path.ts";
import { callLabel, type LoggedCall } from "../../../protocol/logged-call.ts";
import { useRecords } from "../../api/queries.ts";
import { useApp } from "../../app/app-context.ts";
import { Badge } from "../../components/badge.tsx";
import type { Tone } from "../../components/tone.ts";
import { useFormats } from "../../format/use-formats.ts";
import { recordPath } from "../../navigation/paths.ts";
import { titleOf } from "../../values/value-text.ts";
import { adminWords } from "../../words/admin.ts";
import { useTranslated, useWords } from "../../words/use-words.ts";

const ICONS: Record<LoggedCall["kind"], LucideIcon> = { http: Globe, email: Mail, notify: Bell, code: Code };

const TONES: Record<LoggedCall["status"], Tone> = {
  waiting: "grey",
  skipped: "amber",
  succeeded: "green",
  failed: "red",
  parked: "red",
};

const MOST_NAMES = 20;

export function CallItem({ call }: { readonly call: LoggedCall }): ReactNode {
  const [app, formats, words] = [useApp(), useFormats(), useTranslated(adminWords).calls];
  const [open, setOpen] = useState(false);
  const Icon = ICONS[call.kind];
  const neverSent = app.demoPeople !== null && call.status === "waiting";
  return (
    <li>
      <details onToggle={(event) => setOpen(event.currentTarget.open)}>
        <summary className="call-summary">
          <Icon role="img" aria-label={words.kinds[call.kind]} />
          <span className="call-name truncate">{callLabel(call.name)}</span>
          <span className="call-gist muted truncate">{call.subject ?? call.to.join(", ")}</span>
          <Badge tone={TONES[call.status]}>{neverSent ? words.notSent : words.statuses[call.status]}</Badge>
          <time className="muted numeric" dateTime={call.at}>
            {formats.datetime(call.at)}
          </time>
        </summary>
        {open && <CallContent call={call} />}
      </details>
    </li>
  );
}

function CallContent({ call }: { readonly call: LoggedCall }): ReactNode {
  const [{ entities }, words] = [useApp(), useTranslated(adminWords).calls];
  const { kind, to, users, record, subject, body, error } = call;
  const [user, about] = [entityNamedIn(entities, USER), entityNamedIn(entities, call.entity ?? undefined)];
  const notified = user && users.length > 0 && <RecordLinks entity={user} ids={users} />;
  const facts: [string, ReactNode][] = [
    [kind === "http" ? words.request : words.to, to.join(", ") || notified],
    [words.about, about?.may.read && record !== null && <RecordLinks entity={about} ids={[record]} />],
    [words.fault, error],
  ];
  return (
    <div className="call-content">
      <dl>
        {facts
          .filter(([, value]) => value)
          .map(([label, value]) => (
            <div key={label}>
              <dt className="muted">{label}</dt>
              <dd>{value}</dd>
            </div>
          ))}
      </dl>
      {(subject ?? body) && (
        <div className="call-message">
          {subject && <p className="call-name">{subject}</p>}
          {body && (kind === "email" ? <p className="paragraphs">{body}</p> : <pre>{indented(body)}</pre>)}
        </div>
      )}
    </div>
  );
}

/** What a request sends is JSON, unless the name of a secret has broken it. */
function indented(json: string): string {
  try {
    return JSON.stringify(JSON.parse(json), undefined, 2);
  } catch {
    return json;
  }
}

/** Seeing the calls gives no right to the records, so only the readable ones are named. */
function RecordLinks({ entity, ids }: { readonly entity: EntityView; readonly ids: readonly number[] }): ReactNode {
  const [app, { common }, words] = [useApp(), useWords(), useTranslated(adminWords).calls];
  const where = ids.slice(0, MOST_NAMES).map((id) => `id = ${id}`);
  const { data } = useRecords(entity, { where: where.join(" or ") });
  if (!data) return null;
  const unnamed = ids.length - data.items.length;
  return (
    <span className="row">
      {data.items.map((record) => (
        <Link key={record.id} className="link" to={recordPath(app, entity, record.id)}>
          {titleOf(entity, record)}
        </Link>
      ))}
      {unnamed > 0 && <span className="muted">{entity.name === USER ? words.people(unnamed) : common.restricted}</span>}
    </span>
  );
}
