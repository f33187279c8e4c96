import { lazy, type ReactNode, Suspense, useCallback, useState } from "react";
import type { JsonObject } from "../../expr/json.ts";
import type { StepView } from "../../protocol/app.ts";
import { messageOf } from "../api/failure.ts";
import { refreshData, withRefreshHeld } from "../api/queries.ts";
import { readWhy, takeAction } from "../api/records.ts";
import { randomKey } from "../api/request.ts";
import { useToast } from "../components/toasts.tsx";
import { isReadable } from "../values/record-json.ts";
import { stateOf, titleOf, useDisplay } from "../values/value-text.ts";
import {
  ActionContext,
  type ActionRequest,
  likelyStep,
  needsDialog,
  type RunAction,
  stepsFrom,
} from "./action-runner.ts";

export const ActionDialog = lazy(() => import("./action-dialog.tsx"));

interface Asking {
  readonly request: ActionRequest;
  readonly step: StepView;
  readonly settle: (taken: boolean) => void;
}

/** The one place from which an action on one record is taken, whatever screen asks for it. */
export function ActionProvider({ children }: { readonly children: ReactNode }): ReactNode {
  const display = useDisplay();
  const { words } = display;
  const toast = useToast();
  const [asking, setAsking] = useState<Asking>();

  const take = useCallback(
    async (
      { entity, record, action, onOutOfReach }: ActionRequest,
      values: JsonObject,
      idempotencyKey: string,
    ): Promise<void> => {
      const result = await withRefreshHeld(entity, record.id, async () => {
        const answer = await takeAction(entity, record.id, action.name, values, { idempotencyKey });
        if (!isReadable(answer)) onOutOfReach?.();
        return answer;
      });
      const state = stateOf(entity, result);
      const reached = entity.states.find(({ name }) => name === state && name !== stateOf(entity, record));
      const title = titleOf(display, entity, record);
      await refreshData();
      toast(reached ? words.record.movedTo(title, reached.label) : words.record.actionDone(action.label, title));
    },
    [toast, display, words],
  );

  const run = useCallback<RunAction>(
    async (request) => {
      try {
        const step = await stepFor(request);
        if (step && needsDialog(step)) return await new Promise((settle) => setAsking({ request, step, settle }));
        await take(request, {}, randomKey());
        return true;
      } catch (error) {
        toast(messageOf(error, words), "failure");
        return false;
      }
    },
    [take, toast, words],
  );

  function close(taken: boolean): void {
    asking?.settle(taken);
    setAsking(undefined);
  }

  return (
    <ActionContext value={run}>
      {children}
      {asking && (
        <Suspense>
          <ActionDialog
            {...asking.request}
            step={asking.step}
            subject={titleOf(display, asking.request.entity, asking.request.record)}
            save={(values, key) => take(asking.request, values, key)}
            onClose={close}
          />
        </Suspense>
      )}
    </ActionContext>
  );
}

/** The server is asked only where the choice of row changes what the person is asked. */
async function stepFor({ entity, record, action }: ActionRequest): Promise<StepView | undefined> {
  const state = stateOf(entity, record);
  const steps = stepsFrom(action, state);
  const why = steps.length > 1 && steps.some(needsDialog) ? await readWhy(entity, record.id) : undefined;
  return likelyStep(action, state, why);
}
