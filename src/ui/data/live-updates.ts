import { createContext, useContext, useEffect, useRef, useState, useSyncExternalStore } from "react";
import { subscriptionTo } from "../kit/subscription.ts";
import { useApp } from "./app-context.ts";
import { refreshData } from "./queries.ts";
import { refreshApp } from "./session.ts";

const COALESCE_MS = 250;
const RECONNECT_MS = 3000;

const onVisibilityChange = subscriptionTo(document, "visibilitychange");
const onConnectivityChange = subscriptionTo(window, "online", "offline");

export type EventStream = EventTarget & { close(): void };

export const OpenEventStream = createContext((url: string): EventStream => new EventSource(url));

/** Keeps the screen current through one event stream, and answers whether the server is out of reach. */
export function useLiveUpdates(): { readonly offline: boolean } {
  // A browser allows six connections to a host, so tabs in the background give theirs up.
  const visible = useSyncExternalStore(onVisibilityChange, () => document.visibilityState === "visible");
  const connected = useSyncExternalStore(onConnectivityChange, () => navigator.onLine);
  const [broken, setBroken] = useState(false);
  const { live, mayEdit } = useApp();
  const wanted = live && visible && connected;
  // An author's save may fall between the page's first answer and the opening of its stream, as if in a pause.
  const paused = useRef(mayEdit);
  const open = useContext(OpenEventStream);
  useEffect(() => {
    paused.current ||= !wanted;
    return wanted ? listen(open, paused.current, setBroken) : undefined;
  }, [wanted, open]);
  return { offline: broken || !connected };
}

/** Whatever happened before the stream opened was not told, so it is fetched again: after a pause, the roles too. */
function listen(
  open: (url: string) => EventStream,
  afterPause: boolean,
  setBroken: (broken: boolean) => void,
): () => void {
  const refresh = coalesced(refreshData);
  const refreshAll = (): void => void refreshApp().then(refresh);
  let stream: EventStream;
  let retry: number | undefined;
  let failures = 0;

  function connect(): void {
    stream = open("/api/events");
    stream.addEventListener("message", refresh);
    stream.addEventListener("access", refreshAll);
    stream.addEventListener("notification", refresh);
    stream.addEventListener("specification", refreshAll);
    stream.addEventListener("open", () => {
      if (afterPause || failures > 0) refreshAll();
      else refresh();
      failures = 0;
      setBroken(false);
    });
    // The browser gives up for good on an error status, so reconnecting is done here.
    stream.addEventListener("error", () => {
      stream.close();
      failures += 1;
      setBroken(failures > 1);
      // The stream also ends when the sign-in does.
      retry = window.setTimeout(() => {
        void refreshApp();
        connect();
      }, RECONNECT_MS);
    });
  }

  connect();
  return () => {
    stream.close();
    clearTimeout(retry);
  };
}

/** However many calls come, the work runs once at a time, and always once more after the last of them. */
function coalesced(work: () => Promise<void>): () => void {
  let wanted = false;
  let running = false;
  async function drain(): Promise<void> {
    running = true;
    while (wanted) {
      await new Promise((resolve) => setTimeout(resolve, COALESCE_MS));
      wanted = false;
      await work();
    }
    running = false;
  }
  return () => {
    wanted = true;
    if (!running) void drain();
  };
}
