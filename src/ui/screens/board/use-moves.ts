import { useState } from "react";
import type { ActionView } from "../../../protocol/app.ts";
import { refreshData } from "../../data/queries.ts";
import { numberAt } from "../../data/record-json.ts";
import { readWhy, updateRecord } from "../../data/records.ts";
import { useDisplay } from "../../fields/values/display.ts";
import { titleOf } from "../../fields/values/value-text.ts";
import { messageOf } from "../../kit/failure.ts";
import { toast } from "../../kit/toasts.tsx";
import { useWords } from "../../words/use-words.ts";
import { useActionRunner } from "../actions/action-runner.ts";
import type { Board, Move } from "./lanes.ts";
import { planMove } from "./move-plan.ts";

/** Several actions lead to the lane, and the person has to pick one, or none. */
export interface ActionChoice {
  readonly move: Move;
  readonly actions: readonly ActionView[];
  readonly pick: (action?: ActionView) => void;
}

export function useMoves(board: Board) {
  const { entity, by } = board;
  const display = useDisplay();
  const [common, words] = [useWords(), useWords().board];
  const runAction = useActionRunner();
  // Shown as if they had succeeded, until the server has answered.
  const [pending, setPending] = useState<readonly Move[]>([]);
  const [choice, setChoice] = useState<ActionChoice>();

  async function pickAmong(move: Move, actions: readonly ActionView[]): Promise<ActionView | undefined> {
    if (actions.length === 1) return actions[0];
    const picked = await new Promise<ActionView | undefined>((pick) => setChoice({ move, actions, pick }));
    setChoice(undefined);
    return picked;
  }

  async function attempt(move: Move): Promise<void> {
    const { record, lane, to } = move;
    const plan = planMove(board, lane, to, await readWhy(entity, record.id), words);
    if (plan.kind === "closed") return toast(plan.reason, "failure");
    if (plan.kind === "set") {
      await updateRecord(entity, record.id, { [by.name]: to.value }, { version: numberAt(record, "version") });
      toast(words.moved({ card: titleOf(display, entity, record), column: to.label }));
    } else {
      const action = await pickAmong(move, plan.actions);
      if (!action || !(await runAction({ entity, record, action }))) return;
    }
    await refreshData();
  }

  /** Tells the person how it went, and never rejects. */
  async function perform(move: Move): Promise<void> {
    setPending((moves) => [...moves, move]);
    try {
      await attempt(move);
    } catch (error) {
      toast(messageOf(error, common), "failure");
      void refreshData();
    }
    setPending((moves) => moves.filter((other) => other !== move));
  }

  return { pending, choice, perform };
}
