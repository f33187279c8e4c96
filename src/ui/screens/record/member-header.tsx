import { ChevronRight } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "react-router";
import type { HistoryEntry } from "../../../protocol/wire.ts";
import { recordPath } from "../../data/paths.ts";
import { useDisplay } from "../../fields/values/display.ts";
import { RecordName } from "../../fields/values/record-name.tsx";
import { serialOf, titleOf } from "../../fields/values/value-text.ts";
import { useDocumentTitle } from "../page/page.tsx";
import { overviewPath } from "../panels/screen-kinds.tsx";
import { ActionBar, UnavailableActions } from "./action-bar.tsx";
import type { HeaderProps } from "./public-header.tsx";
import { parentOf } from "./relations.ts";
import { WorkflowTrail } from "./workflow-trail.tsx";

interface MemberHeaderProps extends HeaderProps {
  /** Of the row in section 2 that describes the page. */
  readonly rowTitle: string | undefined;
  readonly history: readonly HistoryEntry[] | undefined;
}

/** The way up from a record, its name, what can be done with it, and where it stands in its workflow. */
export function MemberHeader({ entity, record, why, onGone, rowTitle, history = [] }: MemberHeaderProps): ReactNode {
  const display = useDisplay();
  const { app } = display;
  const title = titleOf(display, entity, record);
  const parent = parentOf(app, entity, record);
  const up = parent
    ? {
        path: recordPath(app, parent.entity, parent.id),
        label: parent.title ?? <RecordName entity={parent.entity} id={parent.id} />,
      }
    : { path: overviewPath(app, entity), label: entity.plural };
  const serial = serialOf(entity, record);
  // Unless the way up leads to a parent, it has named the kind already.
  const kind = parent && entity.label;
  const caption = rowTitle === up.label ? undefined : rowTitle;

  useDocumentTitle(title);

  return (
    <header className="record-header stack">
      <div className="breadcrumb">
        <Link className="truncate screen-only" to={up.path}>
          {up.label}
        </Link>
        {(caption || kind || serial) && <ChevronRight className="screen-only" aria-hidden />}
        {caption ? <h2>{caption}</h2> : kind && <span>{kind}</span>}
        <span className="truncate">{serial}</span>
      </div>
      <div className="page-header row">
        <h1>{title}</h1>
        {why && <ActionBar entity={entity} record={record} why={why} leave={() => onGone(up.path)} />}
      </div>
      <WorkflowTrail entity={entity} record={record} why={why} history={history} />
      {why && <UnavailableActions entity={entity} record={record} why={why} />}
    </header>
  );
}
