import { type ReactNode, useEffect, useEffectEvent, useState } from "react";
import { useBlocker } from "react-router";
import type { EntityView } from "../../../protocol/app.ts";
import { SESSION_CHANGED } from "../../data/session.ts";
import { useDisplay } from "../../fields/values/display.ts";
import { titleOf } from "../../fields/values/value-text.ts";
import { Button } from "../../kit/button.tsx";
import { DiscardDialog } from "../../kit/dialog.tsx";
import { useUnloadWarning } from "../../kit/use-unload-warning.ts";
import { useWords } from "../../words/use-words.ts";
import { cellKey } from "./cell.ts";
import type { EditQueue } from "./edit-queue.ts";
import { editText } from "./grid-cells.tsx";

interface SaveStatusProps {
  readonly entity: EntityView;
  readonly queue: EditQueue;
  /** There are cells for the hint to speak of. */
  readonly hinted: boolean;
}

/** Under the table. It accounts for every unsaved cell, also those that are scrolled or filtered out of sight. */
export function SaveStatus({ entity, queue, hinted }: SaveStatusProps): ReactNode {
  const display = useDisplay();
  const words = useWords().editing;
  const [listing, setListing] = useState(false);
  const { unsaved, offline, writes } = queue;
  const refused = unsaved.filter(({ refusal }) => refusal !== undefined);
  const waiting = unsaved.length - refused.length;
  const stuck = offline ? unsaved : refused;
  const sentences = [
    waiting > 0 && (offline ? words.offline : words.saving)({ count: waiting }),
    refused.length > 0 && words.refused({ count: refused.length }),
    unsaved.length === 0 && (writes > 0 ? words.saved : hinted && words.hint),
  ];
  return (
    <div className="save-status screen-only" data-stuck={stuck.length > 0 || undefined} tabIndex={-1}>
      <div className="row">
        <p role="status">{sentences.filter(Boolean).join(" ")}</p>
        {stuck.length > 0 && (
          <>
            <Button variant="quiet" aria-expanded={listing} onClick={() => setListing(!listing)}>
              {words.showUnsaved}
            </Button>
            <Button variant="quiet" onClick={() => queue.discard(stuck)}>
              {words.discardAll}
            </Button>
          </>
        )}
      </div>
      {listing && stuck.length > 0 && (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, which a keyboard must be able to do
        <ul tabIndex={0} aria-label={words.unsaved}>
          {stuck.map((edit) => (
            <li key={cellKey(edit)}>
              <strong>{titleOf(display, entity, edit.record)}</strong> · {edit.field.label}: {editText(display, edit)}
              <span className="muted"> {edit.refusal}</span>
            </li>
          ))}
        </ul>
      )}
    </div>
  );
}

const PATIENCE_MS = 2000;

interface LeaveGuardProps {
  readonly queue: EditQueue;
  /** An open editor holds something. */
  readonly typing: boolean;
}

/** Leaving waits a moment for what is being saved, and then asks about what is not. The router takes one blocker at a time. */
export function LeaveGuard({ queue, typing }: LeaveGuardProps): ReactNode {
  const [blocking, setBlocking] = useState(false);
  const isNeeded = typing || queue.unsaved.length > 0;
  const isSaving = !queue.offline && queue.unsaved.some(({ refusal }) => refusal === undefined);
  return (isNeeded || blocking) && <Blocker isNeeded={isNeeded} isSaving={isSaving} onBlocking={setBlocking} />;
}

interface BlockerProps {
  readonly isNeeded: boolean;
  readonly isSaving: boolean;
  readonly onBlocking: (blocking: boolean) => void;
}

function Blocker({ isNeeded, isSaving, onBlocking }: BlockerProps): ReactNode {
  const blocker = useBlocker(
    ({ currentLocation, nextLocation }) =>
      nextLocation.pathname !== currentLocation.pathname && nextLocation.state !== SESSION_CHANGED,
  );
  useUnloadWarning(() => isNeeded);
  const [asking, setAsking] = useState(false);
  const isBlocked = blocker.state === "blocked";
  const proceed = useEffectEvent(() => blocker.proceed?.());
  useEffect(() => {
    onBlocking(isBlocked);
    setAsking(false);
    if (!isBlocked) return undefined;
    if (!isNeeded) return void proceed();
    const timer = setTimeout(() => setAsking(true), isSaving ? PATIENCE_MS : 0);
    return () => clearTimeout(timer);
  }, [isBlocked, isNeeded, isSaving, onBlocking]);
  const stay = (): void => {
    setAsking(false);
    blocker.reset?.();
  };
  return isBlocked && asking && <DiscardDialog onDiscard={blocker.proceed} onStay={stay} />;
}
