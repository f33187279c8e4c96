import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import type { ModulePlace } from "../../expr/own-function.ts";
import type { ComponentView } from "../../protocol/app.ts";
import { useApp } from "../data/app-context.ts";
import { request } from "../data/request.ts";
import { Button } from "../kit/button.tsx";
import { isOffline } from "../kit/failure.ts";
import { ErrorState, Notice } from "../kit/feedback.tsx";
import { useWords } from "../words/use-words.ts";
import { errorText } from "./error-text.ts";

export interface Thrown {
  readonly error: unknown;
  /** It leads to the author's code where React itself threw, or what was thrown is no `Error`. */
  readonly componentStack?: string | null;
}

interface CrashProps {
  readonly view: ComponentView;
  readonly thrown: Thrown;
  readonly onRetry: () => void;
}

/** The error and its place for those who can mend it, and a calm word for everyone else. */
export function Crash({ view, thrown, onRetry }: CrashProps): ReactNode {
  const { mayDebug } = useApp();
  const [{ common }, words] = [useWords(), useWords().own];
  // A browser does not ask twice for a module that failed to arrive.
  if (isOffline(thrown.error)) return <ErrorState error={thrown.error} onRetry={() => location.reload()} />;
  return (
    <Notice tone={mayDebug ? "red" : "grey"}>
      {mayDebug ? <Details view={view} thrown={thrown} /> : <p>{words.failed}</p>}
      <p>
        <Button onClick={onRetry}>{common.tryAgain}</Button>
      </p>
    </Notice>
  );
}

function Details({ view, thrown: { error, componentStack } }: Omit<CrashProps, "onRetry">): ReactNode {
  const stack = `${error instanceof Error ? error.stack : ""}\n${componentStack ?? ""}`;
  const { data: place } = useQuery({
    queryKey: ["place", view.script, stack],
    queryFn: () => firstPlaceIn(stack, view.script),
    staleTime: Number.POSITIVE_INFINITY,
  });
  return (
    <>
      <strong>{errorText(error)}</strong>
      <code>{place ? `${place.file}:${place.line}:${place.column}` : view.path}</code>
      {place && <pre>{place.lineText.trim()}</pre>}
    </>
  );
}

/** The first frame that is in the author's own modules, and not in a package. */
async function firstPlaceIn(stack: string, script: string): Promise<ModulePlace | null> {
  for (const frame of stack.split(script).slice(1)) {
    const [, line, column] = /^:(\d+):(\d+)/.exec(frame) ?? [];
    if (line === undefined) continue;
    const path = `${script.replace(/^\/api/, "")}/place`;
    const { place } = await request<{ place: ModulePlace | null }>("GET", path, { query: { line, column } });
    if (place) return place;
  }
  return null;
}
