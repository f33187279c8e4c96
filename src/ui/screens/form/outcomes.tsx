import { Check, type LucideIcon, WifiOff, X } from "lucide-react";
import type { ReactNode } from "react";
import type { EntityView } from "../../../protocol/app.ts";
import { fieldOf } from "../../../protocol/field-path.ts";
import type { RecordJson } from "../../../protocol/wire.ts";
import { isReadable } from "../../data/record-json.ts";
import { listableColumns } from "../../fields/values/column.ts";
import { type Display, useDisplay } from "../../fields/values/display.ts";
import { fieldText, stateOf } from "../../fields/values/value-text.ts";
import { type Tone, toneOfState } from "../../kit/tone.ts";
import { useWords, type Words } from "../../words/use-words.ts";
import type { PlacedError } from "./submission.ts";

/** What came of one entry in a repeating form: the record, or why there is none. */
export interface Outcome {
  readonly number: number;
  /** The code, where the form is for codes. */
  readonly entered: string;
  readonly record?: RecordJson;
  readonly errors?: readonly PlacedError[];
}

interface OutcomesProps {
  readonly entity: EntityView;
  /** The newest first. */
  readonly outcomes: readonly Outcome[];
  /** The fields that are the same each time. */
  readonly omitted: readonly string[];
  /** The form, which stands between the newest and the earlier ones. */
  readonly children: ReactNode;
}

export function Outcomes({ entity, outcomes, omitted, children }: OutcomesProps): ReactNode {
  const [display, words] = [useDisplay(), useWords().forms];
  const [newest, ...earlier] = outcomes.map((outcome) => ({
    ...outcome,
    ...verdictOf(words, entity, outcome),
    lines: linesOf(display, words, entity, outcome, omitted),
  }));
  return (
    <>
      {/* The key makes a second answer in the same words new to eyes and to screen readers. */}
      <div role="alert" className="outcome-place">
        {newest && (
          <div key={newest.number} className="outcome" data-tone={newest.tone}>
            <newest.icon aria-hidden />
            <div>
              <strong>{newest.verdict}</strong>
              {newest.lines.map((line) => (
                <p key={line}>{line}</p>
              ))}
            </div>
          </div>
        )}
      </div>
      {children}
      {earlier.length > 0 && (
        <ol className="earlier-outcomes card divided" aria-label={words.earlier}>
          {earlier.map(({ number, tone, verdict, lines }) => (
            <li key={number}>
              <span className="badge" data-tone={tone}>
                {verdict}
              </span>
              <span>{lines.join(" · ")}</span>
            </li>
          ))}
        </ol>
      )}
    </>
  );
}

/** A failure that is no refusal has no code. */
const isUnanswered = ({ errors = [] }: Outcome): boolean => errors.some(({ code }) => code === "");

/** A record that is kept in a red state, as a log of attempts is, is a no as well. */
function verdictOf(
  words: Words["forms"],
  entity: EntityView,
  outcome: Outcome,
): { verdict: string; tone: Tone; icon: LucideIcon } {
  if (isUnanswered(outcome)) return { verdict: words.unanswered, tone: "amber", icon: WifiOff };
  const state = outcome.record && stateOf(entity, outcome.record);
  const isNo = outcome.record === undefined || (state !== undefined && toneOfState(entity, state) === "red");
  return isNo
    ? { verdict: words.refused, tone: "red", icon: X }
    : { verdict: words.accepted, tone: "green", icon: Check };
}

const MOST_VALUES = 4;

function linesOf(
  display: Display,
  words: Words["forms"],
  entity: EntityView,
  outcome: Outcome,
  omitted: readonly string[],
): string[] {
  const { record, errors = [], entered } = outcome;
  if (record === undefined || !isReadable(record)) {
    const reasons = isUnanswered(outcome) ? [words.enterAgain] : errors.map(({ message }) => message);
    return [...new Set([...reasons, entered])].filter((line) => line !== "");
  }
  // What the application has worked out is the news, so it comes before what was typed.
  const fields = listableColumns(entity)
    .map(({ field }) => field)
    .filter(
      (field) => !omitted.includes(field.name) && (field.origin !== "builtIn" || field === fieldOf(entity, "state")),
    )
    .toSorted((one, other) => Number(one.creatable) - Number(other.creatable));
  return fields
    .map((field) => ({ label: field.label, text: fieldText(display, field, record) }))
    .filter(({ text }) => text !== "")
    .slice(0, MOST_VALUES)
    .map(({ label, text }) => `${label}: ${text}`);
}
