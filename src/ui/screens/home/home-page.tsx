import type { EntityView } from "../../../protocol/app.ts";
import { useApp } from "../../data/app-context.ts";
import { listPath } from "../../data/paths.ts";
import { useRecords } from "../../data/queries.ts";
import { MOST_COUNTED } from "../../data/records.ts";
import { useDisplay } from "../../fields/values/display.ts";
import { Button } from "../../kit/button.tsx";
import { Markdown } from "../../kit/markdown.tsx";
import { useApplicationActions } from "../actions/application-actions.tsx";
import { MissingRoles } from "../page/missing-roles.tsx";
import { isCreatedAlone, NewRecordLink } from "../page/new-record-link.tsx";
import { Page } from "../page/page.tsx";
import { listsRecords } from "../panels/screen-kinds.tsx";
import { countText } from "../table/count-text.ts";
import { ENTITIES_SECTION, OpenSections } from "./open-sections.tsx";
import { Waiting } from "./waiting.tsx";
import "./home.css";
import type { ReactNode } from "react";
import { Link } from "react-router";

export function HomePage(): ReactNode {
  const { app, words } = useDisplay();
  const hasEntities = !app.open.includes(ENTITIES_SECTION);
  return (
    <Page title={app.name} width="narrow">
      {app.purpose && (
        <div className="purpose">
          <Markdown text={app.purpose} />
        </div>
      )}
      <MissingRoles />
      {hasEntities && <Shortcuts />}
      {hasEntities && (app.entities.some(({ waitsIn }) => waitsIn.length > 0) ? <Waiting /> : <RecordCounts />)}
      {!hasEntities && <OpenSections />}
      {hasEntities && app.open.length > 0 && (
        <details className="open-sections-later">
          <summary>{words.home.sectionsOpen({ count: app.open.length })}</summary>
          <OpenSections />
        </details>
      )}
    </Page>
  );
}

/** What there is to read, for someone for whom nothing will ever wait. */
function RecordCounts(): ReactNode {
  const { words } = useDisplay();
  const entities = useApp().entities.filter(
    (entity) => entity.browsable && !entity.fields.some(({ parent }) => parent),
  );
  if (entities.length === 0) return null;
  return (
    <section className="stack">
      <h2>{words.home.browse}</h2>
      <ul className="record-counts">
        {entities.map((entity) => (
          <RecordCount key={entity.name} entity={entity} />
        ))}
      </ul>
    </section>
  );
}

const COUNT_ONLY = { fields: ["id"], titles: false, limit: 1, count_up_to: MOST_COUNTED };

function RecordCount({ entity }: { readonly entity: EntityView }): ReactNode {
  const { words, formats } = useDisplay();
  const { data: page, isError } = useRecords(entity, COUNT_ONLY);
  const missing = isError ? words.shell.notLoaded : "…";
  return (
    <li>
      <Link className="card hoverable" to={listPath(entity)}>
        <span className="truncate">{entity.plural}</span>{" "}
        <span className="muted numeric">{page ? countText(formats, page) : missing}</span>
      </Link>
    </li>
  );
}

const MOST = 4;

/** Starts a record of the first few kinds that this person's screens list, or an action of the application. */
function Shortcuts(): ReactNode {
  const { app } = useDisplay();
  const listed = new Set(app.pages.flatMap((page) => page.panels.filter(listsRecords).map((panel) => panel.entity)));
  const entities = app.entities.filter((entity) => listed.has(entity.name) && isCreatedAlone(entity)).slice(0, MOST);
  const actions = useApplicationActions();
  if (entities.length + actions.length === 0) return null;
  return (
    <div className="row">
      {entities.map((entity) => (
        <NewRecordLink key={entity.name} entity={entity} />
      ))}
      {actions.map(({ name, label, run }) => (
        <Button key={name} onClick={run}>
          {label}
        </Button>
      ))}
    </div>
  );
}
