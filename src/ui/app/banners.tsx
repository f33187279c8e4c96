import { CircleAlert, LogIn, WifiOff } from "lucide-react";
import type { ReactNode } from "react";
import { useApp } from "../data/app-context.ts";
import { useLiveUpdates } from "../data/live-updates.ts";
import { refreshData, useIsOutdated } from "../data/queries.ts";
import { hasSavedDrafts } from "../data/saved-drafts.ts";
import { Notice } from "../kit/feedback.tsx";
import { EditorLink } from "../screens/page/editor-link.tsx";
import { useWords } from "../words/use-words.ts";

/** Says when what is on the screen may be behind: behind the server, or behind the file that its author saved. */
export function Banners(): ReactNode {
  const { account, diagnostics } = useApp();
  const { offline } = useLiveUpdates();
  const outdated = useIsOutdated();
  const words = useWords();
  return (
    <div className="banners">
      {account === null && hasSavedDrafts() && (
        <Notice tone="amber" icon={LogIn}>
          {words.shell.sessionEnded}
        </Notice>
      )}
      {offline && (
        <Notice tone="amber" icon={WifiOff}>
          {words.shell.offline}
        </Notice>
      )}
      {outdated && !offline && (
        <Notice tone="amber" icon={CircleAlert}>
          <p>
            {words.shell.outdated}{" "}
            <button type="button" onClick={() => void refreshData()}>
              {words.common.tryAgain}
            </button>
          </p>
        </Notice>
      )}
      {diagnostics.length > 0 && (
        <Notice>
          <details open>
            <summary>{words.shell.specificationBroken}</summary>
            <pre>{diagnostics.join("\n\n")}</pre>
          </details>
          <EditorLink />
        </Notice>
      )}
    </div>
  );
}
