import type { AppView } from "../../protocol/app.ts";
import { appViewFor } from "../../protocol/app-view.ts";
import type { SpecificationView } from "../../protocol/specification.ts";
import { specificationView } from "../../protocol/specification-view.ts";
import { hasAccounts } from "../../runtime/accounts/first-admin.ts";
import { type LoggedCall, listCalls } from "../../runtime/calls/log.ts";
import { type Exchange, type Route, requireAdmin, requireSignIn } from "../route.ts";
import { accountJson } from "./accounts.ts";

export const applicationRoutes: readonly Route[] = [
  { method: "GET", path: "/api/app", answer: appView },
  { method: "GET", path: "/api/specification", answer: specification },
  { method: "GET", path: "/api/calls", parameters: ["limit"], answer: calls },
];

const USUAL_CALLS = 50;

async function appView({ app, site, caller, signIn }: Exchange): Promise<AppView> {
  return appViewFor(app.model, {
    roles: caller.roles,
    account: signIn ? accountJson(signIn.account) : null,
    demoPeople: site.people,
    setupPending: signIn === undefined && !(await hasAccounts(app)),
    diagnostics: site.diagnostics,
  });
}

async function specification(exchange: Exchange): Promise<SpecificationView> {
  requireAdmin(exchange, "read the specification");
  return specificationView(exchange.app.model);
}

async function calls(exchange: Exchange): Promise<{ items: LoggedCall[] }> {
  const { app, site, parameters } = exchange;
  if (site.people) requireSignIn(exchange);
  else requireAdmin(exchange, "see the calls");
  const limit = Math.min(parameters.wholeNumber("limit", 1) ?? USUAL_CALLS, app.model.options.maxPage);
  return { items: await listCalls(app, { limit }) };
}
