import { CircleCheck, LogIn, type LucideIcon, Unlink } from "lucide-react";
import { type ReactNode, useEffect } from "react";
import { createHashRouter, Navigate, useLocation, useRoutes } from "react-router";
import { RouterProvider } from "react-router/dom";
import type { EntityView } from "../../protocol/app.ts";
import { useApp } from "../data/app-context.ts";
import { download } from "../data/download.ts";
import { fetchEvents } from "../data/fetched-events.ts";
import { heldToken, SPENT } from "../data/held-link.ts";
import { OpenEventStream } from "../data/live-updates.ts";
import { isRecordPage, PATHS, recordPath } from "../data/paths.ts";
import { messageOf } from "../kit/failure.ts";
import { Notice } from "../kit/feedback.tsx";
import { toast } from "../kit/toasts.tsx";
import { useDocumentTitle } from "../screens/page/page.tsx";
import { useWords } from "../words/use-words.ts";
import { App } from "./app.tsx";
import { entityRoutes, pageRoute } from "./routes.tsx";

/** Its pages are after the `#` too, as `#/TOKEN/records/ticket/7`, so that reloading and going back keep the link. */
export function openGuestPage(token: string): ReactNode {
  if (/^#\/?[\w-]*[^\w/-]/.test(location.hash)) history.replaceState(history.state, "", `#${token}`);
  // Opening another link in this tab changes only the hash, and nothing of this one may be left on the screen.
  addEventListener("popstate", (event) => {
    if (heldToken() === token) return;
    event.stopImmediatePropagation();
    location.reload();
  });
  const element = (
    <App>
      <GuestRoutes />
    </App>
  );
  return (
    <OpenEventStream value={fetchEvents}>
      <RouterProvider router={createHashRouter([{ path: "*", element }], { basename: `/${token}` })} />
    </OpenEventStream>
  );
}

function GuestRoutes(): ReactNode {
  const { link, entities, account } = useApp();
  const entity = entities.find(({ name, may }) => name === link?.entity && may.read);
  const words = useWords().guest;
  useDownloads();
  if (useLocation().state === SPENT) {
    return (
      <Message icon={CircleCheck} title={words.done}>
        <p className="muted">{words.spent}</p>
      </Message>
    );
  }
  if (link && entity) {
    return (
      <>
        {account && (
          <div className="banners">
            <Notice tone="blue">{words.signedIn({ name: account.name ?? account.email })}</Notice>
          </div>
        )}
        <RecordRoutes entity={entity} id={link.id} />
      </>
    );
  }
  return link && account === null ? <SignInFirst /> : <DeadLink />;
}

function RecordRoutes({ entity, id }: { readonly entity: EntityView; readonly id: number }): ReactNode {
  const app = useApp();
  return useRoutes([
    ...app.pages.filter(isRecordPage).map((one) => pageRoute(app, one)),
    ...app.entities.flatMap((one) => entityRoutes(app, one)),
    { path: "*", element: <Navigate replace to={recordPath(app, entity, id)} /> },
  ]);
}

/** A browser would follow a link to a file or a document without the guest's token. */
function useDownloads(): void {
  const words = useWords();
  useEffect(() => {
    function follow(event: MouseEvent): void {
      const anchor = event.target instanceof Element ? event.target.closest("a") : null;
      if (event.defaultPrevented || event.button > 1 || !anchor?.href.startsWith(`${location.origin}/api/`)) return;
      event.preventDefault();
      download(anchor.href).catch((error) => toast(messageOf(error, words), "failure"));
    }
    const listening = new AbortController();
    for (const type of ["click", "auxclick"] as const) addEventListener(type, follow, { signal: listening.signal });
    return () => listening.abort();
  }, [words]);
}

function DeadLink(): ReactNode {
  const words = useWords().guest;
  return (
    <Message icon={Unlink} title={words.dead}>
      <p className="muted">{words.why}</p>
      <p className="muted">{words.whatToDo}</p>
    </Message>
  );
}

/** In another tab, since the way back from signing in would put the token where servers log it. */
function SignInFirst(): ReactNode {
  const words = useWords().guest;
  return (
    <Message icon={LogIn} title={words.needsAccount}>
      <p className="muted">{words.comeBack}</p>
      <a className="button" data-variant="primary" href={PATHS.signIn} target="_blank" rel="noopener">
        {words.signIn}
      </a>
    </Message>
  );
}

interface MessageProps {
  readonly icon: LucideIcon;
  readonly title: string;
  readonly children: ReactNode;
}

function Message({ icon: Icon, title, children }: MessageProps): ReactNode {
  useDocumentTitle(title);
  return (
    <div className="page stack" data-width="narrow">
      <div className="empty-state stack">
        <Icon aria-hidden />
        <h1>{title}</h1>
        {children}
      </div>
    </div>
  );
}
