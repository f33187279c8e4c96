import { createContext, useContext } from "react";
import type { ActionView, EntityView, StepView } from "../../protocol/app.ts";
import type { RecordJson } from "../../protocol/wire.ts";

export interface ActionRequest {
  readonly entity: EntityView;
  readonly record: RecordJson;
  readonly action: ActionView;
}

/**
 * Asks the action's questions and its `Confirm`, takes it, tells how it went and refreshes the screen.
 * It never rejects: it answers whether the action was taken.
 */
export type RunAction = (request: ActionRequest) => Promise<boolean>;

export const ActionContext = createContext<RunAction>(() => Promise.resolve(false));

export const useActionRunner = (): RunAction => useContext(ActionContext);

/** The action's rows that start from this state. Which of them is taken, the server decides. */
export const stepsFrom = (action: ActionView, state: string | undefined): StepView[] =>
  action.steps.filter((step) => state === undefined || step.from === undefined || step.from.includes(state));
