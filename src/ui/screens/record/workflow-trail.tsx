import { Check, ChevronRight } from "lucide-react";
import type { ReactNode } from "react";
import type { EntityView } from "../../../protocol/app.ts";
import type { HistoryEntry, RecordJson, Why } from "../../../protocol/wire.ts";
import { textAt, valueAt } from "../../data/record-json.ts";
import { useDisplay } from "../../fields/values/display.ts";
import { stateOf } from "../../fields/values/value-text.ts";
import { StateBadge } from "../../kit/badge.tsx";
import { offersOn } from "./offers.ts";

interface WorkflowTrailProps {
  readonly entity: EntityView;
  readonly record: RecordJson;
  readonly why: Why | undefined;
  readonly history: readonly HistoryEntry[];
}

const STATES_BEHIND = 4;

/** Where the record has been, where it is, and where this person can take it. Workflows branch, so no more is known. */
export function WorkflowTrail({ entity, record, why, history }: WorkflowTrailProps): ReactNode {
  const { words, formats } = useDisplay();
  const state = stateOf(entity, record);
  if (state === undefined) return null;

  const labelOf = (name: string): string[] =>
    entity.states.filter((known) => known.name === name).map(({ label }) => label);
  const left = history.flatMap(({ changes }) => textAt(valueAt(changes, "state"), "old") ?? []);
  const behind = [...new Set(left)]
    .filter((name) => name !== state)
    .flatMap(labelOf)
    .slice(-STATES_BEHIND);
  const reachable = why ? offersOn(entity, record, why).flatMap(({ allowed, to }) => (allowed && to ? to : [])) : [];
  const ahead = [...new Set(reachable)].filter((name) => name !== state).flatMap(labelOf);
  const since = textAt(record, "state_since");

  return (
    <ol className="trail caption" aria-label={words.record.workflow}>
      {behind.map((label) => (
        <li key={label}>
          <Check aria-hidden />
          {label}
          <ChevronRight aria-hidden />
        </li>
      ))}
      <li aria-current="step">
        <StateBadge entity={entity} state={state} />
        {since && <span>{words.record.since({ moment: formats.datetime(since) })}</span>}
      </li>
      {ahead.length > 0 && (
        <li className="screen-only">
          <ChevronRight aria-hidden />
          <span className="trail-next">{words.record.next({ states: ahead })}</span>
        </li>
      )}
    </ol>
  );
}
