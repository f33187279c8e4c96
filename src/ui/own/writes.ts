import type * as Public from "ninefold/ui";
import { useMemo, useState } from "react";
import type { Json, JsonObject } from "../../expr/json.ts";
import type { EntityView } from "../../protocol/app.ts";
import type { RecordJson } from "../../protocol/wire.ts";
import { useApp } from "../data/app-context.ts";
import { AttemptsByContent } from "../data/attempts.ts";
import { givenLink, openThroughLink, useOpen } from "../data/opening.ts";
import { refreshData } from "../data/queries.ts";
import { isReadable, openingOf } from "../data/record-json.ts";
import { createRecord, deleteRecord, takeAction, takeApplicationAction, updateRecord } from "../data/records.ts";
import { request } from "../data/request.ts";
import { refreshApp } from "../data/session.ts";
import { hasCode, isOffline, Refused } from "../kit/failure.ts";
import { useWords } from "../words/use-words.ts";
import { requireEntity } from "./entities.ts";
import { failureOf } from "./failure.ts";

/** `what` tells a further attempt at a write from a new one. */
type Write = <Done extends object>(
  what: readonly unknown[],
  send: (idempotencyKey: string) => Promise<Done>,
) => Promise<(Done & { readonly ok: true }) | { readonly ok: false; readonly error: Public.Failure }>;

/** React hears of new data in a task of its own. */
const rendered = (): Promise<void> => new Promise((resolve) => setTimeout(resolve));

function useWrite(): [Write, Public.WriteState] {
  const [{ account }, words] = [useApp(), useWords()];
  const [pending, setPending] = useState(0);
  const [error, setError] = useState<Public.Failure>();
  const [attempts] = useState(() => new AttemptsByContent(account !== null));
  const write = useMemo(
    (): Write => async (what, send) => {
      setPending((count) => count + 1);
      setError(undefined);
      try {
        const done = await attempts.send({ what: what as Json }, send);
        await refreshData().then(rendered);
        return { ...done, ok: true };
      } catch (thrown) {
        if (!(thrown instanceof Refused || isOffline(thrown))) throw thrown;
        if (hasCode(thrown, "NOT_SIGNED_IN")) void refreshApp();
        const failure = failureOf(thrown, words);
        setError(failure);
        return { ok: false, error: failure };
      } finally {
        setPending((count) => count - 1);
      }
    },
    [attempts, words],
  );
  return [write, { isPending: pending > 0, error }];
}

type Written = Promise<Public.Outcome<RecordJson>>;

interface Writes {
  create(values: JsonObject): Written;
  update(record: Public.RecordOrId, values: JsonObject): Written;
  remove(record: Public.RecordOrId): Promise<Public.Outcome<undefined>>;
  act(record: Public.RecordOrId, action: string, asks?: JsonObject): Written;
}

const idOf = (record: Public.RecordOrId): number => Number(typeof record === "object" ? record.id : record);
const versionOf = (record: Public.RecordOrId): number | undefined =>
  typeof record === "object" ? record.version : undefined;

export function useMutations(name: string): Writes & Public.WriteState {
  const [app, open, { noEntity }] = [useApp(), useOpen(), useWords().own];
  const [write, state] = useWrite();

  const writes = useMemo((): Writes => {
    const change = <Item>(what: readonly unknown[], send: (entity: EntityView, key: string) => Promise<Item>) =>
      write([name, ...what], async (key) => ({
        record: await send(await requireEntity(app, name, noEntity({ name })), key),
      }));

    return {
      create: (values) =>
        change(["create", values], async (entity, idempotencyKey) => {
          const record = await createRecord(entity, values, { idempotencyKey });
          const needsLink = openingOf(record) !== undefined && (app.account === null || !isReadable(record));
          const link = needsLink ? givenLink(entity, record) : undefined;
          if (link === undefined) open(record);
          else openThroughLink(link, record);
          return record;
        }),
      update: (record, values) =>
        change(["update", idOf(record), values], (entity, idempotencyKey) =>
          updateRecord(entity, idOf(record), values, { idempotencyKey, version: versionOf(record) }),
        ),
      remove: (record) =>
        change(["delete", idOf(record)], (entity, idempotencyKey) =>
          deleteRecord(entity, idOf(record), { idempotencyKey, version: versionOf(record) }).then(() => undefined),
        ),
      act: (record, action, asks = {}) =>
        change([action, idOf(record), asks], async (entity, idempotencyKey) => {
          const options = { idempotencyKey, version: versionOf(record) };
          const answer = await takeAction(entity, idOf(record), action, asks, options);
          open(answer);
          return answer;
        }),
    };
  }, [app, name, noEntity, open, write]);

  return { ...writes, ...state };
}

export function useApplication(): Public.Application {
  const [open, [write, state]] = [useOpen(), useWrite()];
  const writes = useMemo(
    (): Pick<Public.Application, "act" | "batch"> => ({
      act: (action, asks = {}) =>
        write([action, asks], async (idempotencyKey) => {
          open(await takeApplicationAction(action, asks, { idempotencyKey }));
          return { record: undefined };
        }),
      batch: (requests) =>
        write([requests], (idempotencyKey) =>
          request<{ results: Json[] }>("POST", "/batch", { body: { requests }, idempotencyKey }),
        ),
    }),
    [open, write],
  );
  return { ...writes, ...state };
}
