import { ChevronLeft, CircleCheck } from "lucide-react";
import type { ReactNode } from "react";
import { Link, useNavigate } from "react-router";
import type { AppView, EntityView } from "../../../protocol/app.ts";
import type { RecordJson, Why } from "../../../protocol/wire.ts";
import { SPENT } from "../../data/held-link.ts";
import { isWithinLink } from "../../data/linked-entities.ts";
import { PATHS, recordPath } from "../../data/paths.ts";
import { useDisplay } from "../../fields/values/display.ts";
import { serialOf, stateOf, titleOf, untitled } from "../../fields/values/value-text.ts";
import { StateBadge } from "../../kit/badge.tsx";
import { Notice } from "../../kit/feedback.tsx";
import { useWords } from "../../words/use-words.ts";
import { keptNextSteps } from "../form/next-steps.ts";
import { useDocumentTitle } from "../page/page.tsx";
import { overviewPath } from "../panels/screen-kinds.tsx";
import { ActionBar, UnavailableActions } from "./action-bar.tsx";
import { parentOf } from "./relations.ts";

export interface HeaderProps {
  readonly entity: EntityView;
  readonly record: RecordJson;
  readonly why: Why | undefined;
  /** Leaves the page for this path, once its record is gone or out of reach. */
  readonly onGone: (path: string) => void;
}

/** A record's name, its state, and what can be done with it. */
export function PublicHeader({ entity, record, why, onGone }: HeaderProps): ReactNode {
  const display = useDisplay();
  const title = titleOf(display, entity, record);
  const [serial, state] = [serialOf(entity, record), stateOf(entity, record)];
  const up = wayUp(display.app, entity, record);
  const told = keptNextSteps(entity, record);
  const [navigate, { keep }] = [useNavigate(), useWords().guest];
  const isLinked = display.app.link?.entity === entity.name && display.app.link.id === record.id;
  const leave = (): void =>
    isLinked ? void navigate(PATHS.home, { replace: true, state: SPENT }) : onGone(up?.path ?? PATHS.home);
  useDocumentTitle(title);
  return (
    <header className="record-header stack">
      {up && (
        <div className="breadcrumb screen-only">
          <ChevronLeft aria-hidden />
          <Link className="truncate" to={up.path}>
            {up.label}
          </Link>
        </div>
      )}
      <div className="page-header row">
        <div className="row">
          <h1>{title === untitled(entity, record.id) ? entity.label : title}</h1>
          {serial && <span className="muted">{serial}</span>}
          {state && <StateBadge entity={entity} state={state} />}
        </div>
        {why && <ActionBar entity={entity} record={record} why={why} leave={leave} />}
      </div>
      {told && (
        <Notice tone="green" icon={CircleCheck}>
          {[display.words.form.received, ...told, ...(isLinked ? [keep] : [])].join(" ")}
        </Notice>
      )}
      {why && <UnavailableActions entity={entity} record={record} why={why} />}
    </header>
  );
}

/** To the record's parent, or to a page that lists it, but never to the plain list of its entity. */
function wayUp(app: AppView, entity: EntityView, record: RecordJson): { path: string; label: string } | undefined {
  const parent = parentOf(app, entity, record);
  if (app.link && !(parent && isWithinLink(app, parent.entity))) return undefined;
  if (parent) return { path: recordPath(app, parent.entity, parent.id), label: parent.title ?? parent.entity.label };
  const page = app.pages.find(({ route }) => route === overviewPath(app, entity));
  return page && { path: page.route, label: page.title };
}
