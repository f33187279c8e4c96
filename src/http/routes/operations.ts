import { CALL_STATUSES, type LoggedCall, listCalls } from "../../runtime/calls/log.ts";
import { retryCall } from "../../runtime/calls/outcome.ts";
import { type LoggedTimer, listTimers, retryTimer, TIMER_STATUSES } from "../../runtime/timers/log.ts";
import { badRequest } from "../parameters.ts";
import { type Exchange, type Route, requireAdmin, requireSignIn } from "../route.ts";
import { idAt } from "./target.ts";

export const operationRoutes: readonly Route[] = [
  { method: "GET", path: "/api/calls", parameters: ["limit", "status"], answer: calls },
  { method: "POST", path: "/api/calls/:id/retry", answer: (exchange) => retry(exchange, retryCall) },
  { method: "GET", path: "/api/timers", parameters: ["limit", "status"], answer: timers },
  { method: "POST", path: "/api/timers/:id/retry", answer: (exchange) => retry(exchange, retryTimer) },
];

const USUAL_LIMIT = 50;

async function calls(exchange: Exchange): Promise<{ items: LoggedCall[] }> {
  return { items: await listCalls(exchange.app, wanted(exchange, CALL_STATUSES)) };
}

async function timers(exchange: Exchange): Promise<{ items: LoggedTimer[] }> {
  return { items: await listTimers(exchange.app, wanted(exchange, TIMER_STATUSES)) };
}

function wanted<Status extends string>(
  exchange: Exchange,
  statuses: readonly Status[],
): { limit: number; status?: Status } {
  const { app, site, parameters } = exchange;
  if (site.people) requireSignIn(exchange);
  else requireAdmin(exchange, "see calls and timers");
  const asked = parameters.text("status");
  const status = statuses.find((known) => known === asked);
  if (asked !== undefined && status === undefined) throw badRequest(`status must be one of ${statuses.join(", ")}.`);
  return { limit: Math.min(parameters.wholeNumber("limit", 1) ?? USUAL_LIMIT, app.model.options.maxPage), status };
}

function retry(exchange: Exchange, again: typeof retryCall): Promise<void> {
  requireAdmin(exchange, "try a call or timer again");
  return again(exchange.app, idAt(exchange.path.id));
}
