import { AlarmClock, Bell, Code, FileText, Globe, type LucideIcon, Mail } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Link } from "react-router";
import { USER } from "../../../../expr/tree.ts";
import type { AppView, EntityView } from "../../../../protocol/app.ts";
import { entityNamedIn } from "../../../../protocol/field-path.ts";
import { callLabel } from "../../../../protocol/labels.ts";
import { LINK_PAGE } from "../../../../protocol/links.ts";
import type { LoggedCall, LoggedTimer } from "../../../../protocol/logged-call.ts";
import { useApp } from "../../../data/app-context.ts";
import { recordPath } from "../../../data/paths.ts";
import { useRecords } from "../../../data/queries.ts";
import { useDisplay, useFormats } from "../../../fields/values/display.ts";
import { titleOf } from "../../../fields/values/value-text.ts";
import { Timestamp } from "../../../fields/values/value-views.tsx";
import { Badge } from "../../../kit/badge.tsx";
import { type Fact, Facts } from "../../../kit/facts.tsx";
import { Notice } from "../../../kit/feedback.tsx";
import type { Tone } from "../../../kit/tone.ts";
import { useWords } from "../../../words/use-words.ts";
import { Remedies, RetryButton } from "./remedies.tsx";

const ICONS: Record<LoggedCall["kind"], LucideIcon> = {
  http: Globe,
  email: Mail,
  notify: Bell,
  code: Code,
  document: FileText,
};

const TONES: Record<LoggedCall["status"], Tone> = {
  waiting: "grey",
  skipped: "amber",
  succeeded: "green",
  failed: "red",
  parked: "red",
  dismissed: "grey",
};

const entityLabel = ({ entities }: AppView, name: string): string =>
  entityNamedIn(entities, name)?.label ?? callLabel(name);

/** All that is said of a record to someone who may not read it. */
const recordName = (app: AppView, { entity, record }: LoggedCall): string | null =>
  entity && `${entityLabel(app, entity)} ${record}`;

/** As this person got it, if they did. */
const subjectFor = ({ account }: AppView, { translations = [], subject }: LoggedCall): string | null =>
  translations.find(({ to, users }) => account && (users.includes(account.id) || to.includes(account.email)))
    ?.subject ?? subject;

export function CallItem({ call }: { readonly call: LoggedCall }): ReactNode {
  const [app, words] = [useApp(), useWords().admin.calls];
  const Icon = ICONS[call.kind];
  const neverSent = app.demoPeople !== null && call.status === "waiting";
  return (
    <QueueItem
      icon={<Icon className="muted" role="img" aria-label={words.kinds[call.kind]} />}
      name={call.label ?? callLabel(call.name)}
      summary={[call.error !== null && recordName(app, call), subjectFor(app, call) ?? call.to.join(", ")]
        .filter(Boolean)
        .join(" · ")}
      badge={<Badge tone={TONES[call.status]}>{neverSent ? words.notSent : words.statuses[call.status]}</Badge>}
      at={call.at}
    >
      <CallContent call={call} />
    </QueueItem>
  );
}

export function TimerItem({ timer }: { readonly timer: LoggedTimer }): ReactNode {
  const [app, words] = [useApp(), useWords().admin.calls];
  const { entity, record } = timer;
  const owner = entity === null ? app.name : entityLabel(app, entity);
  const name = record === null ? owner : `${owner} ${record}`;
  const about = entityNamedIn(app.entities, entity ?? undefined);
  const facts: Fact[] = [
    [
      words.about,
      about?.may.read && record !== null ? <RecordLinks entity={about} ids={[record]} orElse={name} /> : name,
    ],
    [words.fault, timer.error],
  ];
  return (
    <QueueItem
      icon={<AlarmClock className="muted" aria-hidden />}
      name={about?.actionLabels.find(({ value }) => value === timer.action)?.label ?? callLabel(timer.action)}
      summary={timer.error ?? owner}
      badge={<Badge tone={timer.status === "parked" ? "red" : "grey"}>{words.statuses[timer.status]}</Badge>}
      at={timer.due_at}
    >
      <Facts facts={facts} />
      {timer.status === "parked" && <RetryButton path={`/timers/${timer.id}/retry`} />}
    </QueueItem>
  );
}

interface QueueItemProps {
  readonly icon: ReactNode;
  readonly name: string;
  readonly summary: string;
  readonly badge: ReactNode;
  readonly at: string;
  /** Drawn only while it is open. */
  readonly children: ReactNode;
}

function QueueItem({ icon, name, summary, badge, at, children }: QueueItemProps): ReactNode {
  const [open, setOpen] = useState(false);
  return (
    <li>
      <details onToggle={(event) => setOpen(event.currentTarget.open)}>
        <summary className="call-summary hoverable">
          {icon}
          <strong className="truncate">{name}</strong>
          <span className="call-gist muted truncate">{summary}</span>
          {badge}
          <Timestamp className="muted numeric" at={at} />
        </summary>
        {open && <div className="call-content">{children}</div>}
      </details>
    </li>
  );
}

function CallContent({ call }: { readonly call: LoggedCall }): ReactNode {
  const [app, formats, words] = [useApp(), useFormats(), useWords().admin.calls];
  const { kind, record, subject, body, error } = call;
  const [user, about] = [entityNamedIn(app.entities, USER), entityNamedIn(app.entities, call.entity ?? undefined)];
  const readers = ({ to, users }: Pick<LoggedCall, "to" | "users">): ReactNode =>
    to.join(", ") || (user && users.length > 0 && <RecordLinks entity={user} ids={users} />);
  const results = call.recipients.map(({ address, status }) => (
    <p key={address}>
      {address} <span className="muted">· {words.recipients[status]}</span>
    </p>
  ));
  const attachments = (call.attachments ?? []).map((file, index) => {
    const href = `/api/calls/${call.id}/attachments/${index + 1}`;
    return (
      <p key={href}>
        <a href={href}>{file}</a>
      </p>
    );
  });
  const name = recordName(app, call);
  const facts: Fact[] = [
    [kind === "http" ? words.request : words.to, results.length > 0 ? results : readers(call)],
    [
      words.about,
      about?.may.read && record !== null ? <RecordLinks entity={about} ids={[record]} orElse={name} /> : name,
    ],
    [words.attachments, attachments.length > 0 && attachments],
    [words.fault, error],
    [words.reply, call.reply && <code>{call.reply}</code>],
    [words.attempts, error !== null && call.attempts],
    [words.nextAttempt, call.retry_at && formats.datetime(call.retry_at)],
  ];
  return (
    <>
      <Facts facts={facts} />
      {call.outcome_unknown && <Notice tone="amber">{words.unknown}</Notice>}
      {call.status === "failed" && !call.remedies.includes("retry") && <p className="muted">{words.notAgain}</p>}
      {call.withheld && <p className="muted">{words.withheld}</p>}
      <Remedies call={call} />
      {(subject ?? body) && (
        <div className="call-message">
          {subject && <strong>{subject}</strong>}
          {body &&
            (kind === "email" ? <p className="paragraphs">{withGuestLinks(body)}</p> : <pre>{indented(body)}</pre>)}
        </div>
      )}
      {call.translations?.map((translation) => (
        <div className="call-message" key={[...translation.to, ...translation.users].join()}>
          <Facts facts={[[words.to, readers(translation)]]} />
          <strong>{translation.subject}</strong>
          {translation.body && <p className="paragraphs">{withGuestLinks(translation.body)}</p>}
        </div>
      ))}
    </>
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

const MOST_NAMES = 20;

interface RecordLinksProps {
  readonly entity: EntityView;
  readonly ids: readonly number[];
  /** What stands for those that cannot be read. */
  readonly orElse?: ReactNode;
}

/** Seeing the calls gives no right to the records, so only the readable ones are named. */
function RecordLinks({ entity, ids, orElse }: RecordLinksProps): ReactNode {
  const display = useDisplay();
  const [{ app }, { common }, words] = [display, useWords(), useWords().admin.calls];
  const where = ids.slice(0, MOST_NAMES).map((id) => `id = ${id}`);
  const { data } = useRecords(entity, { where: where.join(" or ") });
  if (!data) return null;
  const unnamed = ids.length - data.items.length;
  return (
    <span className="row">
      {data.items.map((record) => (
        <Link key={record.id} className="link" to={recordPath(app, entity, record.id)}>
          {titleOf(display, entity, record)}
        </Link>
      ))}
      {unnamed > 0 && (
        <span className="muted">
          {orElse ?? (entity.name === USER ? words.people({ count: unnamed }) : common.restricted)}
        </span>
      )}
    </span>
  );
}

/** Only a demo shows a guest's link, and this is how its people follow one. */
const withGuestLinks = (body: string): ReactNode =>
  body.split(/(\s+)/).map((word, position) => {
    const key = `${position} ${word}`;
    if (!word.startsWith(`${location.origin}${LINK_PAGE}#`)) return word;
    return (
      <a key={key} className="link" href={word} target="_blank" rel="noopener">
        {word}
      </a>
    );
  });
