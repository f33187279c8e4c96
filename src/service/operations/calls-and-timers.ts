import * as z from "zod/mini";
import { type Application, readersLanguage, readersModel } from "../../engine/context/application.ts";
import { linkAddress } from "../../engine/context/links.ts";
import { dismissCall, retryCall, settleCall } from "../../features/delivery/admin-actions.ts";
import { awaitedAddress } from "../../features/delivery/awaited-address.ts";
import { CALL_STATUSES, listCalls } from "../../features/delivery/stored-calls.ts";
import { undeliveredMail } from "../../features/delivery/undelivered.ts";
import { CallVisibility } from "../../features/delivery/visibility.ts";
import { listTimers, retryTimer } from "../../features/timers/stored-timers.ts";
import {
  awaitedAddressSchema,
  loggedCallSchema,
  loggedTimerSchema,
  undeliveredMailSchema,
} from "../../protocol/logged-call.ts";
import { itemsOf, values, wholeNumber } from "../../protocol/schema.ts";
import { requireAdmin, requireSignIn } from "../authorization.ts";
import { operation, type RequestContext } from "../operation.ts";
import { entityToRead, idAt, target } from "../target.ts";

const limit = z._default(wholeNumber(1), 50);

const requireAdminOrDemo = (context: RequestContext) => (context.site.people ? requireSignIn : requireAdmin)(context);

const pageFor = (app: Application, limit: number) => ({
  limit: Math.min(limit, app.model.options.maxPage),
  language: readersLanguage(app),
});

export const calls = operation({
  authorize: requireAdminOrDemo,
  input: { limit, status: z.optional(z.enum(CALL_STATUSES)) },
  output: itemsOf(loggedCallSchema),
  async run(context, { limit, status }) {
    const { app, site } = context;
    // A demo sends nothing, so this is where its people read their mail.
    const visibility = site.people ? undefined : new CallVisibility(context);
    const showLink = site.people && ((value: string): string => linkAddress(app, value));
    const wanted = { ...pageFor(app, limit), status, attachments: site.people !== undefined };
    const listed = await listCalls(app, wanted, visibility, showLink);
    const { calls: declared } = readersModel(app);
    return { items: listed.map((call) => ({ ...call, label: declared.get(call.name)?.label })) };
  },
});

export const timers = operation({
  authorize: requireAdminOrDemo,
  input: { limit, status: z.optional(loggedTimerSchema.shape.status) },
  output: itemsOf(loggedTimerSchema),
  run: async ({ app }, { limit, status }) => ({
    items: await listTimers(app, { ...pageFor(app, limit), status }),
  }),
});

const byAdmin = (act: typeof retryCall) =>
  operation({ authorize: requireAdmin, input: { id: target }, run: ({ app }, { id }) => act(app, idAt(id)) });

export const retryOneCall = byAdmin(retryCall);
export const retryOneTimer = byAdmin(retryTimer);
export const dismiss = byAdmin(dismissCall);

export const settle = operation({
  authorize: requireAdmin,
  input: { id: target, outcome: z.enum(["succeeded", "failed"]), reply: values },
  run: ({ app }, { id, outcome, reply }) => settleCall(app, idAt(id), outcome, reply),
});

export const address = operation({
  input: { entity: target, id: target, field: target },
  output: awaitedAddressSchema,
  run: (context, { entity, id, field }) => awaitedAddress(context, entityToRead(context, entity), idAt(id), field),
});

export const undelivered = operation({
  input: { entity: target, id: target },
  output: itemsOf(undeliveredMailSchema),
  run: async (context, { entity, id }) => ({
    items: await undeliveredMail(context, entityToRead(context, entity), idAt(id)),
  }),
});
