import { msg } from "../../messages/message.ts";
import { badRequest } from "../../service/input.ts";
import { readApp, readPromises, readSpecification } from "../../service/operations/application.ts";
import * as background from "../../service/operations/calls-and-timers.ts";
import * as forms from "../../service/operations/forms.ts";
import * as notifications from "../../service/operations/notifications.ts";
import { applicationWhy } from "../../service/operations/reads.ts";
import { screenText } from "../../service/operations/texts.ts";
import * as transfer from "../../service/operations/transfer.ts";
import * as views from "../../service/operations/views.ts";
import { idempotencyOf as idempotency } from "../request/conditional-headers.ts";
import { rawBody } from "../request/json-body.ts";
import { isLocalRequest } from "../request/origin.ts";
import { type Exchange, route } from "../request/route.ts";
import { documentRoutes } from "./documents.ts";

function file({ request }: Exchange): Uint8Array {
  if (!/^multipart\//i.test(request.headers["content-type"] ?? "")) return rawBody(request);
  throw badRequest(msg("import.notForm"));
}

/** What the interface needs besides records and accounts. */
export const interfaceRoutes = [
  route("GET /api/app", readApp, { supplies: { isLocal: ({ request }) => isLocalRequest(request) } }),
  route("GET /api/specification", readSpecification),
  route("GET /api/specification/promises", readPromises),
  route("GET /api/actions", applicationWhy),
  route("GET /api/text", screenText),
  route("POST /api/forms/:entity", forms.preview),
  route("POST /api/forms/:entity/choices", forms.choices),
  route("POST /api/forms/actions/:action/choices", forms.actionChoices),
  route("GET /api/views", views.list),
  route("PUT /api/views", views.save),
  route("DELETE /api/views", views.remove),
  route("GET /api/notifications", notifications.list),
  route("POST /api/notifications/:id/read", notifications.read, { query: true }),

  route("POST /api/import/:entity", transfer.importFile, { query: true, supplies: { file, idempotency } }),
  route("POST /api/import/:entity/preview", transfer.previewFile, { query: true, supplies: { file } }),
  route("GET /api/import/:entity/progress", transfer.progress, { supplies: { idempotency } }),
  route("POST /api/import/:entity/cancel", transfer.cancel, { supplies: { idempotency } }),

  route("GET /api/calls", background.calls),
  route("POST /api/calls/:id/retry", background.retryOneCall),
  route("POST /api/calls/:id/settle", background.settle),
  route("POST /api/calls/:id/dismiss", background.dismiss),
  route("GET /api/records/:entity/:id/undelivered-mail", background.undelivered),
  route("GET /api/records/:entity/:id/address/:field", background.address),
  ...Object.values(documentRoutes),
  route("GET /api/timers", background.timers),
  route("POST /api/timers/:id/retry", background.retryOneTimer),
];
