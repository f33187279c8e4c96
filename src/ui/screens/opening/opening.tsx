import { lazy, type ReactNode, Suspense, useCallback, useEffect, useEffectEvent, useState } from "react";
import { useLocation, useNavigate } from "react-router";
import type { EntityView } from "../../../protocol/app.ts";
import type { Opening } from "../../../protocol/wire.ts";
import { useApp } from "../../data/app-context.ts";
import { download } from "../../data/download.ts";
import { heldToken } from "../../data/held-link.ts";
import { type Open, OpenContext, takeOpeningAfterLink } from "../../data/opening.ts";
import { recordPath } from "../../data/paths.ts";
import { openingOf } from "../../data/record-json.ts";
import { messageOf } from "../../kit/failure.ts";
import { toast } from "../../kit/toasts.tsx";
import { useWords, type Words } from "../../words/use-words.ts";

const AddressDialog = lazy(() => import("./address-dialog.tsx"));

export function OpeningProvider({ children }: { readonly children: ReactNode }): ReactNode {
  const app = useApp();
  const [navigate, { pathname }, words] = [useNavigate(), useLocation(), useWords()];
  const [awaited, setAwaited] = useState<{ entity: EntityView; opening: Opening }>();

  const open = useCallback<Open>(
    (answer) => {
      const opening = openingOf(answer);
      const entity = app.entities.find(({ slug }) => slug === opening?.entity);
      if (opening === undefined || entity === undefined) return;
      const path = recordPath(app, entity, opening.id);
      if (opening.field !== undefined) setAwaited({ entity, opening });
      else if (opening.document !== undefined) openDocument(opening.document, opening.id, words);
      else if (path !== pathname) void navigate(path);
    },
    [app, navigate, pathname, words],
  );

  const resume = useEffectEvent(() => {
    const _opens = takeOpeningAfterLink();
    if (_opens) open({ _opens });
  });
  useEffect(() => resume(), []);

  return (
    <OpenContext value={open}>
      {children}
      {awaited && (
        <Suspense>
          <AddressDialog {...awaited} onClose={() => setAwaited(undefined)} />
        </Suspense>
      )}
    </OpenContext>
  );
}

/** A browser would ask for it without a guest's token. */
function openDocument(name: string, id: number, words: Words): void {
  const url = `/api/documents/${encodeURIComponent(name)}/${id}`;
  if (heldToken() === undefined) window.location.assign(url);
  else download(url).catch((error) => toast(messageOf(error, words), "failure"));
}
