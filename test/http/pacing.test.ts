import { expect, test } from "vitest";
import { refused } from "../../src/engine/context/refusal.ts";
import { Pacing } from "../../src/http/limits/pacing.ts";
import { msg } from "../../src/messages/message.ts";

/** Sends a body for a client who has already left, so that a request which would have to wait ends at once. */
function sender(othersActiveUntil, answer = async () => "answered") {
  const route = new Pacing().paced({ method: "POST", path: "/", answer });
  const signal = AbortSignal.abort("held back");
  return (key, bytes, largeWriteMs = 0) => {
    const app = { requester: { key, signal, othersActiveUntil, largeWriteMs } };
    return route.answer({ app, request: { body: new Uint8Array(bytes) } }).catch((reason) => reason);
  };
}

test("after a large write, its caller's next bulky request waits, but neither their edits nor other callers do", async () => {
  const send = sender(Number.POSITIVE_INFINITY);
  expect([await send("ann", 5000), await send("ann", 5000, 2000)]).toEqual(["answered", "answered"]);
  expect([await send("ann", 5000), await send("ann", 200), await send("bob", 5000)]).toEqual([
    "held back",
    "answered",
    "answered",
  ]);
});

test("a large write with a short body, such as deleting a long list, counts too", async () => {
  const send = sender(Number.POSITIVE_INFINITY);
  expect([await send("ann", 0, 2000), await send("ann", 0), await send("ann", 5000)]).toEqual([
    "answered",
    "answered",
    "held back",
  ]);
});

test("a request that was refused as too large cannot be repeated at once", async () => {
  const refusal = refused("TOO_LARGE", msg("write.smallerBatch"));
  const send = sender(Number.POSITIVE_INFINITY, () => Promise.reject(refusal));
  expect([await send("ann", 5000), await send("ann", 5000)]).toEqual([refusal, "held back"]);
});

test("a caller who is alone is never held back", async () => {
  const send = sender(0);
  expect([await send("ann", 500_000, 2000), await send("ann", 500_000)]).toEqual(["answered", "answered"]);
});
