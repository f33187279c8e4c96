import { X } from "lucide-react";
import type { ReactNode } from "react";
import { Button } from "../kit/button.tsx";
import { Notice, Sentences } from "./parts.tsx";
import type { Snapshot, Workbench } from "./workbench.ts";

export function Notices({
  workbench,
  snapshot,
}: {
  readonly workbench: Workbench;
  readonly snapshot: Snapshot;
}): ReactNode {
  const { trouble, notice, isUnkept, server, text, base } = snapshot;
  const [lead, ...details] = notice?.lines ?? [];
  return (
    <div className="notices">
      {trouble && trouble !== lead && <Notice tone="amber">{trouble}</Notice>}
      {isUnkept && <Notice tone="amber">This browser cannot store the text, so save it before you leave.</Notice>}
      {server.unserved.length > 0 && text === base.text && (
        <Notice tone="amber">
          <p>
            The application is not running what the file says. <strong>Save</strong> tries again, and shows the plan
            first if data would be lost.
          </p>
          <details>
            <summary>Why</summary>
            <pre className="paragraphs">{server.unserved.join("\n\n")}</pre>
          </details>
        </Notice>
      )}
      {notice && (
        <Notice tone={notice.tone}>
          <p>{lead}</p>
          {details.length > 0 && <Sentences texts={details} />}
          <Button variant="quiet" icon={X} aria-label="Dismiss" onClick={() => workbench.tell(undefined)} />
        </Notice>
      )}
    </div>
  );
}
