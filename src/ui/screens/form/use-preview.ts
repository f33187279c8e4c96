import { keepPreviousData, queryOptions, useQuery } from "@tanstack/react-query";
import { useCallback, useId, useMemo, useState } from "react";
import type { RecordPreview } from "../../../protocol/wire.ts";
import { useApp } from "../../data/app-context.ts";
import { previewForm } from "../../data/forms.ts";
import { queryClient } from "../../data/queries.ts";
import { useSettling } from "../../kit/use-debounced.ts";
import { type Draft, ROOT } from "./draft.ts";
import type { FormSubject } from "./form-fields.ts";
import { hasBlanks, type PlacedError, placeErrors, type Submission, submissionOf } from "./submission.ts";

export interface Preview {
  /** By the key of the record or part. */
  readonly records: ReadonlyMap<string, RecordPreview>;
  readonly errors: readonly PlacedError[];
  /** The server has not answered yet, for this draft or any before it. */
  readonly pending: boolean;
}

const PREVIEW = "preview";
const PAUSE_MS = 200;
const NOTHING = { records: new Map(), errors: [] };

interface LivePreview extends Preview {
  /** Asks about this draft without the usual pause, and answers with what saving it would be refused for. */
  refresh(draft: Draft): Promise<readonly PlacedError[]>;
}

/** What the server makes of a form while it is typed: defaults, computed values, `Shown when` and rules. */
export function usePreview(
  { entity, fields, id, action, completes }: FormSubject,
  draft: Draft,
  enabled: boolean,
): LivePreview {
  const { entities } = useApp();
  const form = useId();
  const [wasAnswered, setAnswered] = useState(false);
  const [settled, settle] = useSettling(draft, PAUSE_MS);

  const submissionFor = useCallback(
    (from: Draft) =>
      submissionOf(from, fields, entities, {
        alsoSend: (part, own) => own.some((field) => field.conditional) || (completes === true && hasBlanks(part, own)),
      }),
    [fields, entities, completes],
  );
  const asked = useMemo(() => submissionFor(settled), [submissionFor, settled]);

  function queryFor(submission: Submission) {
    return queryOptions({
      queryKey: [PREVIEW, form, submission],
      gcTime: 0,
      queryFn: async ({ signal }): Promise<Omit<Preview, "pending">> => {
        if (entity === undefined) return NOTHING;
        const preview = await previewForm(entity, { id, action, values: submission.values }, signal);
        const byPath = new Map<string, RecordPreview>(
          Object.entries(preview.parts).flatMap(([list, parts]) =>
            parts.map((part, at) => [`${list}.${at}`, part] as const),
          ),
        );
        const records = new Map<string, RecordPreview>([[ROOT, preview]]);
        for (const { key, path } of submission.parts) {
          const part = byPath.get(path);
          if (part) records.set(key, part);
        }
        return { records, errors: placeErrors(preview.errors, submission) };
      },
    });
  }

  const {
    data = NOTHING,
    isLoading,
    isFetched,
  } = useQuery({
    ...queryFor(asked),
    enabled,
    placeholderData: keepPreviousData,
  });
  // After a failure the next draft is loading too, and the form must not vanish under the person's hands.
  if (isFetched && !wasAnswered) setAnswered(true);
  return {
    ...data,
    pending: isLoading && !wasAnswered,
    async refresh(from) {
      settle(from);
      return (await queryClient.fetchQuery(queryFor(submissionFor(from)))).errors;
    },
  };
}

/** A preview that is overtaken by the write would be about a record that has moved on, or is out of reach. */
export const cancelPreviews = (): Promise<void> => queryClient.cancelQueries({ queryKey: [PREVIEW] });
