import * as z from "zod/mini";
import { type Application, readersLanguage, readersModel } from "../../engine/context/application.ts";
import { linkAddress } from "../../engine/context/links.ts";
import { dismissCall, retryCall, settleCall } from "../../features/delivery/admin-actions.ts";
import { awaitedAddress } from "../../features/delivery/awaited-address.ts";
import { CALL_STATUSES, listCalls } from "../../features/delivery/stored-calls.ts";
import { undeliveredMail } from "../../features/delivery/undelivered.ts";
import { CallVisibility } from "../../features/delivery/visibility.ts";
import { listTimers, retryTimer } from "../../features/timers/stored-timers.ts";
import { storedTextIn } from "../../messages/stored-text.ts";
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

const withErrorsFor = <Item extends { readonly error: string | null }>(
  app: Application,
  items: readonly Item[],
): Item[] => items.map((item) => ({ ...item, error: storedTextIn(readersLanguage(app), item.error) }));

export const calls = operation({
  authorize: requireAdminOrDemo,
  input: { limit, status: z.optional(z.enum(CALL_STATUSES)) },
  output: itemsOf(loggedCallSchema),
  async run(context, { limit, status }) {
    const { app, site } = context;
    // A demo sends nothing, so this is where its people read their mail.
    const visibility = site.people ? undefined : new CallVisibility(context);
    const showLink = site.people && ((value: string): string => linkAddress(app, value));
    const wanted = { limit: Math.min(limit, app.model.options.maxPage), status };
    const listed = await listCalls(app, { ...wanted, attachments: site.people !== undefined }, visibility, showLink);
    const { calls: declared } = readersModel(app);
    const items = listed.map((call) => ({
      ...call,
      label: declared.get(call.name)?.label,
      recipients: withErrorsFor(app, call.recipients),
    }));
    return { items: withErrorsFor(app, items) };
  },
});

export const timers = operation({
  authorize: requireAdminOrDemo,
  input: { limit, status: z.optional(loggedTimerSchema.shape.status) },
  output: itemsOf(loggedTimerSchema),
  run: async ({ app }, { limit, status }) => ({
    items: withErrorsFor(app, await listTimers(app, { limit: Math.min(limit, app.model.options.maxPage), status })),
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
