import { SearchX } from "lucide-react";
import type { ReactNode } from "react";
import { Navigate, useLocation } from "react-router";
import { entityNamedIn } from "../../../protocol/field-path.ts";
import { useApp } from "../../data/app-context.ts";
import { PATHS, recordPath, signInPath } from "../../data/paths.ts";
import { ButtonLink } from "../../kit/button.tsx";
import { EmptyState } from "../../kit/feedback.tsx";
import { useWords } from "../../words/use-words.ts";
import { MissingRoles } from "./missing-roles.tsx";
import { useDocumentTitle } from "./page.tsx";

/** What is missing and what is not allowed look alike. A visitor may only need to sign in. */
export function NotFound(): ReactNode {
  const app = useApp();
  const { account, link } = app;
  const [words, { dead, why }] = [useWords(), useWords().guest];
  const { pathname, search } = useLocation();
  const linked = entityNamedIn(app.entities, link?.entity);
  // A grant has closed the link, which to its guest is the same as its having expired.
  const isClosed = link && linked && pathname === recordPath(app, linked, link.id);
  const [title, hint] = isClosed ? [dead, why] : [words.shell.notFound, words.shell.notFoundHint];
  useDocumentTitle(title);
  if (account === null && !link) return <Navigate replace to={signInPath(pathname + search)} />;
  return (
    <div className="page stack">
      <MissingRoles />
      <EmptyState icon={SearchX} title={title} hint={hint}>
        {!link && <ButtonLink to={PATHS.home}>{words.shell.goHome}</ButtonLink>}
      </EmptyState>
    </div>
  );
}
