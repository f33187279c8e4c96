import { lazy, type ReactNode, Suspense, useCallback, useState } from "react";
import type { JsonObject } from "../../../expr/json.ts";
import type { StepView } from "../../../protocol/app.ts";
import { useApp } from "../../data/app-context.ts";
import { Attempts } from "../../data/attempts.ts";
import { useOpen } from "../../data/opening.ts";
import { refreshData, withRefreshHeld } from "../../data/queries.ts";
import { isReadable, numberAt, openingOf } from "../../data/record-json.ts";
import { readRecord, readWhy, takeAction } from "../../data/records.ts";
import { useDisplay } from "../../fields/values/display.ts";
import { stateOf, titleOf } from "../../fields/values/value-text.ts";
import { guardLastTap } from "../../kit/double-tap-guard.ts";
import { messageOf } from "../../kit/failure.ts";
import { toast } from "../../kit/toasts.tsx";
import type { Words } from "../../words/use-words.ts";
import { OpeningProvider } from "../opening/opening.tsx";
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
  readonly attempts: Attempts;
  readonly settle: (taken: boolean) => void;
}

/** The one place from which an action on one record is taken, whatever screen asks for it. */
export const ActionProvider = ({ children }: { readonly children: ReactNode }): ReactNode => (
  <OpeningProvider>
    <ActionRunner>{children}</ActionRunner>
  </OpeningProvider>
);

function ActionRunner({ children }: { readonly children: ReactNode }): ReactNode {
  const follow = useOpen();
  const display = useDisplay();
  const { words } = display;
  const [asking, setAsking] = useState<Asking>();
  const [running] = useState(() => new Set<string>());
  const attemptsAt = useAttempts();

  const take = useCallback(
    async (
      { entity, record, action, onOutOfReach }: ActionRequest,
      values: JsonObject,
      idempotencyKey: string,
    ): Promise<void> => {
      const result = await withRefreshHeld(entity, record.id, async () => {
        const answer = await takeAction(entity, record.id, action.name, values, { idempotencyKey });
        guardLastTap();
        if (!isReadable(answer)) onOutOfReach?.();
        return answer;
      });
      const state = stateOf(entity, result);
      const reached = entity.states.find(({ name }) => name === state && name !== stateOf(entity, record));
      const title = titleOf(display, entity, record);
      await refreshData();
      guardLastTap();
      // What follows has the word then: a toast would say that a payment is done before it has begun.
      if (openingOf(result)?.field === undefined)
        toast(
          reached
            ? words.record.movedTo({ title, state: reached.label })
            : words.record.actionDone({ action: action.label, title }),
        );
      follow(result);
    },
    [display, words, follow],
  );

  const run = useCallback<RunAction>(
    async (request) => {
      const { entity, record } = request;
      const name = `${entity.name} ${record.id}`;
      if (running.has(name)) return false;
      running.add(name);
      guardLastTap();
      const attempts = attemptsAt(request);
      try {
        const step = await stepFor(request, words);
        if (step && needsDialog(step)) {
          // A list or a board has read only the fields that it shows.
          const whole = step.asks.some(({ readable }) => readable) ? await readRecord(entity, record.id) : record;
          return await new Promise((settle) =>
            setAsking((open) => {
              if (open) settle(false);
              return open ?? { request: { ...request, record: whole }, step, attempts, settle };
            }),
          );
        }
        await attempts.send({}, (key) => take(request, {}, key));
        return true;
      } catch (error) {
        toast(messageOf(error, words), "failure");
        return false;
      } finally {
        running.delete(name);
      }
    },
    [take, words, running, attemptsAt],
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
            attempts={asking.attempts}
            save={(values, key) => take(asking.request, values, key)}
            onClose={close}
          />
        </Suspense>
      )}
    </ActionContext>
  );
}

/**
 * Taking an action again after its answer was lost is a further attempt at the same write, even if the screen has
 * caught up with it. Once the record has changed more often than that explains, it is a new one.
 */
function useAttempts(): (request: ActionRequest) => Attempts {
  const signedIn = useApp().account !== null;
  const [known] = useState(() => new Map<string, { readonly version: number; readonly attempts: Attempts }>());
  return useCallback(
    ({ entity, record, action }) => {
      const name = `${entity.name} ${record.id} ${action.name}`;
      const version = numberAt(record, "version") ?? 0;
      const earlier = known.get(name);
      if (earlier?.attempts.inDoubt && version <= earlier.version + 1) return earlier.attempts;
      const attempts = new Attempts(signedIn);
      known.set(name, { version, attempts });
      return attempts;
    },
    [known, signedIn],
  );
}

/** The server is asked only where the choice of row changes what the person is asked. */
async function stepFor(request: ActionRequest, words: Words): Promise<StepView | undefined> {
  const { entity, record, action, followsAction } = request;
  const state = stateOf(entity, record);
  const steps = stepsFrom(action, state).map((step) => {
    const isFinal = entity.states.some(({ name, final }) => final && name === step.to);
    return followsAction && isFinal && !needsDialog(step) ? { ...step, confirm: words.record.cannotBeUndone } : step;
  });
  const why = steps.length > 1 && steps.some(needsDialog) ? await readWhy(entity, record.id) : undefined;
  return likelyStep({ ...action, steps }, state, why);
}
