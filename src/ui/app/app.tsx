import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useEffect } from "react";
import { useLocation } from "react-router";
import { ActionProvider } from "../actions/action-provider.tsx";
import { APP } from "../api/queries.ts";
import { readApp } from "../api/session.ts";
import { ErrorState } from "../components/feedback.tsx";
import { ToastProvider } from "../components/toasts.tsx";
import { Shell } from "../shell/shell.tsx";
import { languageOf } from "../words/use-words.ts";
import { AppContext } from "./app-context.ts";
import { AppRoutes } from "./routes.tsx";

export function App(): ReactNode {
  // Signing in changes the person and the page together. Following the location makes that one render.
  useLocation();
  const { data: app, error, refetch } = useQuery({ queryKey: [APP], queryFn: readApp });
  const locale = app?.locale;

  useEffect(() => {
    if (locale) document.documentElement.lang = locale.startsWith(languageOf(locale)) ? locale : languageOf(locale);
  }, [locale]);

  if (app === undefined) return <main>{error && <ErrorState error={error} onRetry={refetch} />}</main>;
  return (
    // The key drops whatever one person had open or typed when another takes over.
    <AppContext key={app.account?.id} value={app}>
      <ToastProvider>
        <ActionProvider>
          <Shell>
            <AppRoutes />
          </Shell>
        </ActionProvider>
      </ToastProvider>
    </AppContext>
  );
}
