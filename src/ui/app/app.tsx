import { useQuery } from "@tanstack/react-query";
import { memo, type ReactNode, useEffect, useMemo } from "react";
import { useLocation } from "react-router";
import { AppContext } from "../data/app-context.ts";
import { APP } from "../data/queries.ts";
import { forgetOthersDrafts, readAppKeepingDrafts } from "../data/saved-drafts.ts";
import { wordsFileOf } from "../data/words-files.ts";
import { DisplayProvider } from "../fields/display-provider.tsx";
import { ErrorState } from "../kit/feedback.tsx";
import { ToastProvider } from "../kit/toasts.tsx";
import { ActionProvider } from "../screens/actions/action-provider.tsx";
import { ApplicationActionProvider } from "../screens/actions/application-actions.tsx";
import { BulkProvider } from "../screens/list/bulk-provider.tsx";
import { WordsContext } from "../words/use-words.ts";
import { wordsOf } from "../words/words.ts";
import { useLook } from "./look.ts";
import { Shell } from "./shell.tsx";

export function App({ children }: { readonly children: ReactNode }): ReactNode {
  // Signing in changes the person and the page together. Following the location makes that one render.
  useLocation();
  const query = useQuery({ queryKey: [APP], queryFn: readAppKeepingDrafts });
  const { data: app, error, refetch } = query;
  const [file, locale] = [wordsFileOf(app), app?.locale];
  const words = useMemo(() => (file && locale ? wordsOf(file, locale) : undefined), [file, locale]);
  useLook(app?.look);

  useEffect(() => {
    if (file) document.documentElement.lang = file.language;
  }, [file]);

  const account = app?.account?.id;
  useEffect(() => {
    if (account !== undefined) forgetOthersDrafts(account);
  }, [account]);

  if (app === undefined || words === undefined)
    return <main>{error && <ErrorState error={error} onRetry={refetch} />}</main>;
  return (
    // The key drops whatever one person had open or typed when another takes over.
    <AppContext key={app.account?.id} value={app}>
      <WordsContext value={words}>
        <Frame>{children}</Frame>
      </WordsContext>
    </AppContext>
  );
}

/** Going to another page draws only those parts of it again that ask for the location. */
const Frame = memo(function Frame({ children }: { readonly children: ReactNode }): ReactNode {
  return (
    <DisplayProvider>
      <ToastProvider>
        <ActionProvider>
          <ApplicationActionProvider>
            <BulkProvider>
              <Shell>{children}</Shell>
            </BulkProvider>
          </ApplicationActionProvider>
        </ActionProvider>
      </ToastProvider>
    </DisplayProvider>
  );
});
