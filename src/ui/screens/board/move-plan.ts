import type { ActionView } from "../../../protocol/app.ts";
import type { Why } from "../../../protocol/wire.ts";
import type { Words } from "../../words/use-words.ts";
import { stepsFrom } from "../actions/action-runner.ts";
import { type Board, isByState, type Lane } from "./lanes.ts";

/** How one card gets into another lane, or why it cannot. */
export type MovePlan =
  | { readonly kind: "set" }
  | { readonly kind: "act"; readonly actions: readonly ActionView[] }
  | { readonly kind: "closed"; readonly reason: string };

export function planMove(board: Board, from: Lane, to: Lane, why: Why, words: Words["board"]): MovePlan {
  return isByState(board) ? planByAction(board, from, to, why, words) : planByChoice(board, to, why, words);
}

function planByChoice({ by }: Board, to: Lane, { operations: { update } }: Why, words: Words["board"]): MovePlan {
  const allowed = update.allowed && update.fields.includes(by.name) && (to.value !== null || !by.required);
  return allowed ? { kind: "set" } : { kind: "closed", reason: words.cannotChange({ field: by.label }) };
}

function planByAction({ entity, by }: Board, from: Lane, to: Lane, why: Why, words: Words["board"]): MovePlan {
  const verdicts = new Map(Object.entries(why.actions));
  const candidates = entity.actions
    .filter((action) => stepsFrom(action, from.value ?? undefined).some((step) => step.to === to.value))
    .map((action) => ({ action, verdict: verdicts.get(action.name) }));

  // Where an action asks something, the answer may decide between its rows, so any of their states is possible.
  const open = candidates.filter(
    ({ verdict }) => verdict?.allowed && (verdict.to === to.value || (verdict.asks?.length ?? 0) > 0),
  );
  if (open.length > 0) return { kind: "act", actions: open.map(({ action }) => action) };

  const { action, verdict } = candidates[0] ?? {};
  const elsewhere = verdict?.allowed ? by.options.find(({ value }) => value === (verdict.to ?? from.value)) : undefined;
  const reason =
    action && elsewhere ? words.leadsElsewhere({ action: action.label, column: elsewhere.label }) : verdict?.message;
  return { kind: "closed", reason: reason ?? words.noWay({ from: from.label, to: to.label }) };
}
