import { useWords } from "../../words/use-words.ts";
import "./address-dialog.css";
import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useEffect, useEffectEvent, useId, useState } from "react";
import { textFormatOf } from "../../../expr/text-format.ts";
import type { EntityView } from "../../../protocol/app.ts";
import type { AwaitedAddress } from "../../../protocol/logged-call.ts";
import type { Opening } from "../../../protocol/wire.ts";
import { useApp } from "../../data/app-context.ts";
import { apiPath } from "../../data/records.ts";
import { request } from "../../data/request.ts";
import { Button } from "../../kit/button.tsx";
import { Dialog } from "../../kit/dialog.tsx";
import { isOutOfReach } from "../../kit/failure.ts";

interface AddressDialogProps {
  readonly entity: EntityView;
  readonly opening: Opening;
  readonly onClose: () => void;
}

const SLOW_AFTER_MS = 10_000;
const ASK_EVERY_MS = { first: 500, slow: 3000 };

/** A computed field's text may be anything. */
const webAddress = (text: string | null | undefined): string | undefined =>
  text && URL.canParse(text) ? textFormatOf({ format: "url" }).href?.(text) : undefined;

/** Leaves for the address in a `url` field, and first waits for it if a call has yet to bring it. */
export default function AddressDialog({ entity, opening, onClose }: AddressDialogProps): ReactNode {
  const [words, { common }] = [useWords().opening, useWords()];
  const { id, field = "", url, pending } = opening;
  const [isSlow, setSlow] = useState(false);
  // The stream of changes may be down, or not be open to a visitor.
  const { data, error } = useQuery({
    queryKey: ["opening", useId()],
    queryFn: ({ signal }) =>
      request<AwaitedAddress>("GET", `${apiPath(entity, id)}/address/${encodeURIComponent(field)}`, { signal }),
    enabled: pending === true,
    gcTime: 0,
    refetchInterval: ({ state }) => !isOutOfReach(state.error) && (isSlow ? ASK_EVERY_MS.slow : ASK_EVERY_MS.first),
    refetchIntervalInBackground: true,
  });
  const hasCome = data?.url !== url || data?.call === "succeeded";
  const text = pending ? (hasCome ? data?.url : undefined) : url;
  const [address, earlier] = [webAddress(text), webAddress(url)];
  const isHeldBack = useApp().demoPeople !== null && data?.call === "waiting";
  const hasEnded = data?.call === "failed" || data?.call === "succeeded";
  const hasFailed = text ? address === undefined : hasEnded || isOutOfReach(error);

  const leave = useEffectEvent((to: string) => {
    // Back may bring this page again as it was left.
    onClose();
    window.location.assign(to);
  });
  useEffect(() => {
    if (address !== undefined) leave(address);
  }, [address]);
  useEffect(() => {
    const timer = setTimeout(() => setSlow(true), SLOW_AFTER_MS);
    return () => clearTimeout(timer);
  }, []);

  if (address !== undefined) return null;
  return (
    <Dialog title={hasFailed ? words.failedTitle : words.title} onClose={onClose}>
      <div className="stack">
        {!hasFailed && <div className="awaiting" aria-hidden />}
        {/* The focus starts here, where a second press of Enter cannot end the wait. */}
        <p role="status" className="awaiting-text" tabIndex={-1} data-autofocus>
          {hasFailed ? words.failed : isSlow ? words.slow : words.preparing}
        </p>
        {isHeldBack && <p className="muted">{words.demo}</p>}
        <div className="button-row">
          {isSlow && !hasFailed && earlier && (
            <Button onClick={() => window.location.assign(earlier)}>{words.useEarlier}</Button>
          )}
          <Button onClick={onClose}>{hasFailed ? common.ok : words.stopWaiting}</Button>
        </div>
      </div>
    </Dialog>
  );
}
