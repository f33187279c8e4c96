import "./record.css";
import { lazy, type ReactNode, Suspense, startTransition, useLayoutEffect, useMemo, useState } from "react";
import { flushSync } from "react-dom";
import { Navigate } from "react-router";
import type { EntityView, PageView } from "../../../protocol/app.ts";
import type { RecordJson } from "../../../protocol/wire.ts";
import { useApp, useIsPublic } from "../../data/app-context.ts";
import { useHistory, useRecord, useWhy } from "../../data/queries.ts";
import { isOutOfReach } from "../../kit/failure.ts";
import { ErrorState, Loading } from "../../kit/feedback.tsx";
import { NotFound } from "../page/not-found.tsx";
import { Panels } from "../panels/panels.tsx";
import { Details } from "./details.tsx";
import { MemberHeader } from "./member-header.tsx";
import { PublicHeader } from "./public-header.tsx";
import { RelatedList } from "./related-list.tsx";
import { type Relation, relationsOf } from "./relations.ts";
import { Timeline } from "./timeline.tsx";

const AddRelatedDialog = lazy(() => import("../form/add-related-dialog.tsx"));

interface RecordPageProps {
  readonly entity: EntityView;
  readonly id: number;
  /** Absent where no row of section 2 describes the page. */
  readonly page?: PageView;
}

/** The page is taken down at once when its record is gone, so that no refresh asks for that record again. */
export function RecordPage(props: RecordPageProps): ReactNode {
  const [leavingFor, setLeavingFor] = useState<string>();
  if (leavingFor !== undefined) return <Navigate replace to={leavingFor} />;
  return (
    <LiveRecord
      key={`${props.entity.name} ${props.id}`}
      {...props}
      onGone={(path) => flushSync(() => setLeavingFor(path))}
    />
  );
}

type LiveRecordProps = RecordPageProps & { readonly onGone: (path: string) => void };

function LiveRecord(props: LiveRecordProps): ReactNode {
  const { entity, id } = props;
  const { data: record, error, refetch } = useRecord(entity, id);
  const [adding, setAdding] = useState<Relation>();
  // A query without data forgets its error while it asks again.
  const [gone, setGone] = useState(false);
  if ((error || record) && gone !== isOutOfReach(error)) setGone(!gone);
  // The sections follow before the same frame. So the record is asked for ahead of them, and they are no part of the
  // navigation, which React draws in slices that a slow device is long about.
  const [isMounted, setMounted] = useState(false);
  useLayoutEffect(() => setMounted(true), []);

  function page(): ReactNode {
    if (!isMounted) return null;
    if (gone) return <NotFound />;
    if (record === undefined && error) return <ErrorState error={error} onRetry={refetch} />;
    return <Sections {...props} record={record} onAdd={(relation) => startTransition(() => setAdding(relation))} />;
  }

  return (
    <>
      {page()}
      {/* What is being typed stays, even if the record goes from under it. */}
      <Suspense>
        {adding && (
          <AddRelatedDialog entity={adding.entity} link={adding.link} id={id} onClose={() => setAdding(undefined)} />
        )}
      </Suspense>
    </>
  );
}

type SectionsProps = LiveRecordProps & {
  /** Absent while it is on its way. */
  readonly record: RecordJson | undefined;
  readonly onAdd: (relation: Relation) => void;
};

/** What needs only the id is there before the record is, unseen, so that its requests do not wait for that answer. */
function Sections({ entity, id, record, page, onGone, onAdd }: SectionsProps): ReactNode {
  const app = useApp();
  const isPublic = useIsPublic();
  const why = useWhy(entity, id).data;
  const history = useHistory(entity, id, !isPublic);
  const panel = page?.panels.filter((row) => row.entity !== undefined).find(({ shows }) => shows.kind === "record");
  const named = panel?.fields ?? [];
  const others = useMemo(() => page?.panels.filter(({ shows }) => shows.kind !== "record") ?? [], [page]);

  function header(record: RecordJson): ReactNode {
    const shared = { entity, record, why, onGone };
    return isPublic ? (
      <PublicHeader {...shared} />
    ) : (
      <MemberHeader {...shared} rowTitle={panel?.title} history={history.data} />
    );
  }

  return (
    <>
      {!record && <Loading />}
      <article className="page record stack" data-width="medium" data-public={isPublic || undefined} hidden={!record}>
        {record && header(record)}
        <div className="record-body stack">
          {record && <Details entity={entity} record={record} named={named} />}
          {relationsOf(app, entity, named, others).map((relation) => (
            <RelatedList
              key={`${relation.entity.name} ${relation.link.name}`}
              relation={relation}
              id={id}
              why={why}
              onAdd={() => onAdd(relation)}
            />
          ))}
          {record && others.length > 0 && <Panels panels={others} alone={false} />}
        </div>
        {!isPublic && <Timeline entity={entity} id={id} history={history} />}
      </article>
    </>
  );
}
