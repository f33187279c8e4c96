import { evaluate } from "../../expr/evaluate.ts";
import type { Input } from "../../expr/json.ts";
import { THIS } from "../../expr/tree.ts";
import { idsOf } from "../../expr/value.ts";
import type { InboundCall } from "../../model/call.ts";
import type { Application } from "../application.ts";
import { APPLICATION } from "../caller.ts";
import { recordsFound } from "../workspace/finders.ts";
import { runEffects } from "../write/effects.ts";
import { transact } from "../write/transaction.ts";
import { payloadVariables } from "./payload.ts";

/** Runs an inbound call's effects for each record that it finds, or once without `Finds`. It is verified already. */
export async function receive(app: Application, call: InboundCall, payload: Input): Promise<void> {
  const variables = payloadVariables("request", call.receives, payload, app.model.options.timeZone);
  const finder = recordsFound(call);
  await transact(app, APPLICATION, {}, async (writing, conclude) => {
    const found = finder && idsOf(await evaluate(finder, writing.workspace, variables));
    for (const frame of found?.map((id) => new Map(variables).set(THIS, id)) ?? [variables]) {
      await runEffects(writing, call.effects, { variables: frame, depth: 0 });
    }
    await conclude();
  });
}
