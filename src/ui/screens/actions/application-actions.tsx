import { useQuery } from "@tanstack/react-query";
import { createContext, type ReactNode, Suspense, useContext, useState } from "react";
import type { JsonObject } from "../../../expr/json.ts";
import type { ActionView, StepView } from "../../../protocol/app.ts";
import { useApp } from "../../data/app-context.ts";
import { Attempts } from "../../data/attempts.ts";
import { useOpen } from "../../data/opening.ts";
import { DATA, refreshData } from "../../data/queries.ts";
import { openingOf } from "../../data/record-json.ts";
import { readApplicationWhy, takeApplicationAction } from "../../data/records.ts";
import { guardLastTap } from "../../kit/double-tap-guard.ts";
import { messageOf } from "../../kit/failure.ts";
import { toast } from "../../kit/toasts.tsx";
import { useWords } from "../../words/use-words.ts";
import { ActionDialog } from "./action-provider.tsx";
import { likelyStep, needsDialog, verdictOn } from "./action-runner.ts";

interface Offer {
  readonly name: string;
  readonly label: string;
  /** Asks its questions, takes it, and tells how it went. */
  run(): void;
}

const RunContext = createContext<(action: ActionView) => Promise<void>>(() => Promise.resolve());

/** The application's actions that are this person's. One whose `When` fails is offered, and says why when it is tried. */
export function useApplicationActions(): Offer[] {
  const [{ actions }, run] = [useApp(), useContext(RunContext)];
  const { data: why, isError } = useQuery({
    queryKey: [DATA, "", "actions"],
    queryFn: ({ signal }) => readApplicationWhy(signal),
    enabled: actions.length > 0,
  });
  return actions
    .filter((action) => isError || (why && verdictOn(action, why)?.code !== "FORBIDDEN"))
    .map((action) => ({
      name: action.name,
      label: likelyStep(action, undefined, why)?.label ?? action.label,
      run: () => void run(action),
    }));
}

export function ApplicationActionProvider({ children }: { readonly children: ReactNode }): ReactNode {
  const [{ account }, words] = [useApp(), useWords()];
  const [asking, setAsking] = useState<{ action: ActionView; step: StepView }>();
  const follow = useOpen();
  const [running] = useState(() => new Set<string>());
  const [known] = useState(() => new Map<string, Attempts>());

  /** They outlive the dialog, so that taking an action again after its answer was lost is the same write. */
  function attemptsAt({ name }: ActionView): Attempts {
    const attempts = known.get(name) ?? new Attempts(account !== null);
    known.set(name, attempts);
    return attempts;
  }

  async function take(action: ActionView, values: JsonObject, idempotencyKey: string): Promise<void> {
    const answer = await takeApplicationAction(action.name, values, { idempotencyKey });
    await refreshData();
    guardLastTap();
    if (openingOf(answer)?.field === undefined) toast(words.home.actionDone({ action: action.label }));
    follow(answer);
  }

  async function run(action: ActionView): Promise<void> {
    if (running.has(action.name)) return;
    running.add(action.name);
    guardLastTap();
    try {
      const why =
        action.steps.some(needsDialog) && !attemptsAt(action).inDoubt ? await readApplicationWhy() : undefined;
      const [step, refusal] = [likelyStep(action, undefined, why), verdictOn(action, why)?.message];
      if (refusal !== undefined) toast(refusal, "failure");
      else if (step && needsDialog(step)) setAsking((open) => open ?? { action, step });
      else await attemptsAt(action).send({}, (key) => take(action, {}, key));
    } catch (error) {
      toast(messageOf(error, words), "failure");
    } finally {
      running.delete(action.name);
    }
  }

  return (
    <RunContext value={run}>
      {children}
      {asking && (
        <Suspense>
          <ActionDialog
            {...asking}
            attempts={attemptsAt(asking.action)}
            save={(values, key) => take(asking.action, values, key)}
            onClose={() => setAsking(undefined)}
          />
        </Suspense>
      )}
    </RunContext>
  );
}
