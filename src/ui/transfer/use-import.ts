import { keepPreviousData, useMutation, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import type { EntityView } from "../../protocol/app.ts";
import type { ImportOutcome, ImportPreview } from "../../protocol/transfer.ts";
import { refreshData } from "../api/queries.ts";
import { randomKey, request } from "../api/request.ts";

export const LEAVE_OUT = "-";

/** The parameters that a person can answer by choosing. */
export const SETTINGS = ["sheet", "encoding", "last_row", "date_order", "years_from", "decimal"] as const;

export type Setting = (typeof SETTINGS)[number];

/** What the file leaves open. It stays on the screen once it is answered, so that the answer can be changed. */
export interface Question {
  readonly setting: Setting;
  readonly values: readonly string[];
  readonly answer?: string;
}

export interface ChosenFile {
  readonly name: string;
  /** A copy, so that what is imported is what was checked, even if the file is saved again in between. */
  readonly bytes: Blob;
  readonly key: string;
}

export interface Import {
  readonly preview: ImportPreview | undefined;
  readonly checking: boolean;
  readonly submitting: boolean;
  readonly error: unknown;
  /** By column: a target's path, or `LEAVE_OUT`. */
  readonly targets: readonly string[];
  readonly updateBy: string;
  readonly questions: readonly Question[];
  match(column: number, target: string): void;
  setUpdateBy(field: string): void;
  answer(question: Question, value: string): void;
  submit(): void;
}

interface Choices {
  readonly columns?: readonly string[];
  readonly updateBy: string;
  readonly answered: readonly Question[];
}

/** Every change of a choice rehearses the whole import on the server. */
export function useImport(entity: EntityView, file: ChosenFile, onDone: (outcome: ImportOutcome) => void): Import {
  const [choices, setChoices] = useState<Choices>({ updateBy: "", answered: [] });
  const [idempotencyKey] = useState(randomKey);
  const path = `/import/${encodeURIComponent(entity.slug)}`;
  const answers = Object.fromEntries(choices.answered.map(({ setting, answer }) => [setting, answer]));
  const query = { ...answers, update_by: choices.updateBy, columns: choices.columns };

  const checked = useQuery({
    queryKey: ["import", file.key, query],
    queryFn: ({ signal }) => request<ImportPreview>("POST", `${path}/preview`, { query, body: file.bytes, signal }),
    placeholderData: keepPreviousData,
    refetchOnWindowFocus: false,
    refetchOnReconnect: false,
    gcTime: 0,
  });
  const preview = checked.data;
  const targets = choices.columns ?? preview?.columns.map(({ target }) => target ?? LEAVE_OUT) ?? [];
  const submission = useMutation({
    mutationFn: () =>
      request<ImportOutcome>("POST", path, { query: { ...query, columns: targets }, body: file.bytes, idempotencyKey }),
    onSuccess: (outcome) => refreshData().then(() => onDone(outcome)),
  });

  const asked = SETTINGS.flatMap((setting): Question[] => {
    const values = preview?.faults.find(({ remedy }) => remedy?.parameter === setting)?.remedy?.values;
    const question = choices.answered.find((one) => one.setting === setting) ?? (values && { setting, values });
    return question ? [question] : [];
  });
  const choose = (changes: Partial<Choices>): void => {
    submission.reset();
    setChoices({ ...choices, ...changes });
  };
  const withTarget = (column: number, target: string): string[] =>
    targets.map((other, at) => (at === column ? target : fieldIn(other) === fieldIn(target) ? LEAVE_OUT : other));

  return {
    preview,
    checking: checked.isFetching,
    submitting: submission.isPending,
    error: checked.error ?? submission.error,
    targets,
    updateBy: choices.updateBy,
    questions: asked,
    match(column, target) {
      const columns = withTarget(column, target);
      choose({ columns, updateBy: columns.includes(choices.updateBy) ? choices.updateBy : "" });
    },
    setUpdateBy(updateBy) {
      // A column such as `id` is of use only for finding records, and is left out until then.
      const column = preview?.columns.findIndex(({ suggested }) => suggested === updateBy) ?? -1;
      const isMatched = updateBy === "" || targets.includes(updateBy);
      choose({ updateBy, columns: choices.columns && !isMatched ? withTarget(column, updateBy) : choices.columns });
    },
    answer(question, answer) {
      const answered = [
        ...choices.answered.filter(({ setting }) => setting !== question.setting),
        { ...question, answer },
      ];
      const changesColumns = question.setting === "sheet" || question.setting === "encoding";
      choose({ answered, ...(changesColumns && { columns: undefined, updateBy: "" }) });
    },
    submit: () => submission.mutate(),
  };
}

const fieldIn = (target: string): string | undefined => target.split(".")[0];
