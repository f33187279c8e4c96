import type { Json, JsonObject } from "../../../expr/json.ts";
import type { EntityView, FieldView } from "../../../protocol/app.ts";
import type { FieldError } from "../../../protocol/wire.ts";
import { idOf, numberAt, valueAt } from "../../data/record-json.ts";
import { sentValue } from "../../fields/controls/held-value.ts";
import { type Draft, fieldsInList, isEdited, type Part, ROOT } from "./draft.ts";

/** A draft as the body of a request. */
export interface Submission {
  readonly values: JsonObject;
  /** The parts that were sent, each before its own parts. The server answers by path: `lines.0`. */
  readonly parts: readonly { readonly key: string; readonly path: string }[];
}

/** An error, with the record or part that it belongs to in place of a position. */
export interface PlacedError extends FieldError {
  readonly key: string;
}

export interface SubmissionOptions {
  /** Leaves out a field that `Shown when` has taken away since it was filled in. */
  readonly isConcealed?: (key: string, field: FieldView) => boolean;
  /** Has each part refused as `STALE` if it is no longer as it was read. */
  readonly versioned?: boolean;
  /** Sends a part even if it has not changed, to learn something about it. */
  readonly alsoSend?: (part: Part, fields: readonly FieldView[]) => boolean;
}

export function submissionOf(
  draft: Draft,
  fields: readonly FieldView[],
  entities: readonly EntityView[],
  { isConcealed, versioned, alsoSend }: SubmissionOptions = {},
): Submission {
  const changesOf = ({ key, values, original }: Draft, from: readonly FieldView[]): [string, Json][] =>
    from.flatMap((field): [string, Json][] => {
      const value = values.get(field.name);
      if (value === undefined || isConcealed?.(key, field)) return [];
      const [sent, before] = [sentValue(value), valueAt(original, field.name)];
      const unchanged = before !== undefined && JSON.stringify(sent) === JSON.stringify(sentValue(before));
      return unchanged ? [] : [[field.name, sent]];
    });

  function sentPart(part: Part, from: readonly FieldView[], path: string): Submission | undefined {
    // This runs for each key, and most lines of a long form are as they were.
    if (alsoSend === undefined && !part.removed && !isEdited(part)) return undefined;
    const id = idOf(part.original);
    const known = id !== undefined && {
      id,
      ...(versioned && { _version: numberAt(part.original, "version") ?? null }),
    };
    const self = { key: part.key, path };
    if (part.removed) return { values: { ...known, _delete: true }, parts: [self] };
    const { values, parts } = sentDraft(part, from, `${path}.`);
    const isNeeded = !known || Object.keys(values).length > 0 || alsoSend?.(part, from);
    return isNeeded ? { values: { ...known, ...values }, parts: [self, ...parts] } : undefined;
  }

  function sentDraft(holder: Draft, from: readonly FieldView[], prefix: string): Submission {
    const lists = from
      .filter(({ via }) => via)
      .flatMap((list) => {
        const listed = holder.parts
          .filter((part) => part.field === list.name && !isConcealed?.(holder.key, list))
          .toSorted((one, other) => Number(one.removed ?? false) - Number(other.removed ?? false));
        const sent: Submission[] = [];
        for (const part of listed) {
          const one = sentPart(part, fieldsInList(entities, list), `${prefix}${list.name}.${sent.length}`);
          if (one) sent.push(one);
        }
        return sent.length > 0 ? { name: list.name, sent } : [];
      });
    return {
      values: Object.fromEntries([
        ...changesOf(holder, from),
        ...lists.map(({ name, sent }) => [name, sent.map(({ values }) => values)]),
      ]),
      parts: lists.flatMap(({ sent }) => sent.flatMap(({ parts }) => parts)),
    };
  }

  return sentDraft(draft, fields, "");
}

export const hasBlanks = ({ original }: Part, fields: readonly FieldView[]): boolean =>
  fields.some(({ name, updatable, via }) => updatable && !via && valueAt(original, name) === null);

export function placeErrors(errors: readonly FieldError[], { parts }: Submission): PlacedError[] {
  return errors.map((error) => {
    const part = parts.findLast(({ path }) => `${error.field}.`.startsWith(`${path}.`));
    if (part === undefined) return { ...error, key: ROOT };
    return { ...error, key: part.key, field: error.field?.slice(part.path.length + 1) || null };
  });
}

/** A field's path within the submission, as `/choices` takes it: `lines.0.product`. */
export function pathWithin({ parts }: Submission, key: string, field: string): string {
  const part = parts.find((sent) => sent.key === key);
  return part ? `${part.path}.${field}` : field;
}
