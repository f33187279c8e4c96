import { useNavigate } from "react-router";
import type { AppView } from "../../protocol/app.ts";
import { EDITOR_PATH } from "../../protocol/editor.ts";
import { APP, queryClient } from "./queries.ts";
import { request } from "./request.ts";
import { loadWords } from "./words-files.ts";

/** If someone else is signed in by now, whether from this tab or another, what the last person saw is forgotten. */
export async function readApp(): Promise<AppView> {
  const app = await request<AppView>("GET", "/app");
  await loadWords(app);
  const before = queryClient.getQueryData<AppView>([APP]);
  if (before?.account?.id !== app.account?.id) {
    queryClient.removeQueries({ predicate: ({ queryKey }) => queryKey[0] !== APP });
  } else if (before !== undefined && before.language !== app.language) {
    // Reasons, texts and previews come in words from the server.
    void queryClient.invalidateQueries({ predicate: ({ queryKey }) => queryKey[0] !== APP });
  }
  return app;
}

export const refreshApp = (): Promise<void> => queryClient.invalidateQueries({ queryKey: [APP] });

/** The page is not loaded again, so whatever has been typed stays. */
export async function chooseLanguage(language: string): Promise<void> {
  await request("PUT", "/auth/language", { body: { language } });
  await refreshApp();
}

type Texts<Name extends string> = Readonly<Record<Name, string>>;

export type SessionChange =
  | { readonly route: "sign-in"; readonly body: Texts<"email" | "password" | "code"> }
  | { readonly route: "welcome"; readonly body: Texts<"token" | "name" | "password" | "code"> & { values: object } }
  | { readonly route: "second-step"; readonly body: Texts<"token" | "code"> }
  | { readonly route: "demo"; readonly body: { readonly person: string } }
  | { readonly route: "setup"; readonly body: Texts<"token" | "name" | "email" | "password"> & { values: object } }
  | { readonly route: "sign-out"; readonly body?: undefined };

/** The state of the navigation that follows, which nothing may hold up: the page it leaves belongs to someone else. */
export const SESSION_CHANGED = "session-changed";

/** Signs in or out, and goes to `destination`. */
export function useChangeSession(destination: string): (change: SessionChange) => Promise<void> {
  const navigate = useNavigate();
  return async ({ route, body }) => {
    await request("POST", `/auth/${route}`, { body });
    const app = await readApp();
    if (app.mayEdit && destination === EDITOR_PATH) return location.replace(destination);
    queryClient.setQueryData([APP], app);
    void navigate(destination, { replace: true, flushSync: true, state: SESSION_CHANGED });
  };
}
