import * as z from "zod/mini";
import { readersLanguage } from "../../engine/context/application.ts";
import { refused } from "../../engine/context/refusal.ts";
import { isIn, thisRecord, variable } from "../../expr/build.ts";
import { normalize } from "../../expr/text.ts";
import { listType, recordType } from "../../expr/type.ts";
import { attachmentsOf } from "../../features/delivery/attachments.ts";
import { findCall } from "../../features/delivery/stored-calls.ts";
import { offeredDocuments, printList, printOne } from "../../features/documents/requested.ts";
import { textIn } from "../../messages/language.ts";
import { msg } from "../../messages/message.ts";
import type { DocumentCall } from "../../model/call.ts";
import { documentLabel, documentsOf } from "../../model/document-calls.ts";
import type { Entity } from "../../model/entity.ts";
import { entityNamed, memoize } from "../../model/lookup.ts";
import { described, flag, itemsOf, optionalTexts, text, wholeNumber } from "../../protocol/schema.ts";
import { requireSignIn } from "../authorization.ts";
import { badRequest } from "../input.ts";
import { operation, type RequestContext } from "../operation.ts";
import { entityToRead, idAt, target } from "../target.ts";
import { criteriaOf, FILTER, sort } from "./reads.ts";

const download = flag("Makes it an attachment, which a browser saves rather than shows.");

function documentAt(context: RequestContext, name: string): { document: DocumentCall; entity?: Entity } {
  const { model } = context.app;
  const document = documentsOf(model).find((one) => one.name === normalize(name));
  if (document === undefined) throw refused("NOT_FOUND", msg("document.notFound"));
  if (document.entity !== undefined)
    return { document, entity: entityToRead(context, entityNamed(model, document.entity).slug) };
  // No grant covers its own text.
  requireSignIn(context);
  return { document };
}

export const one = operation({
  input: { name: target, id: target, download },
  async run(context, { name, id, download }) {
    const { document, entity } = documentAt(context, name);
    if (entity === undefined) throw refused("NOT_FOUND", msg("document.needsNoRecord", { name }));
    return { ...(await printOne(context, document, idAt(id), { publicUrl: context.origin })), download };
  },
});

const CHOSEN = "$chosen";

const isChosen = memoize(({ name }: Entity) => isIn(thisRecord(name), variable(listType(recordType(name)), CHOSEN)));

const { entity: _, ...NARROWING } = FILTER;

export const many = operation({
  input: {
    name: target,
    ...NARROWING,
    ids: optionalTexts("Only the records with these ids."),
    sort,
    limit: described(z.optional(wholeNumber(1)), "Only the first so many."),
    download,
  },
  async run(context, { name, download, ...list }) {
    const { document, entity } = documentAt(context, name);
    const options = { publicUrl: context.origin };
    if (entity === undefined) {
      if (Object.values(list).some(Boolean)) throw badRequest(msg("document.needsNoRecord", { name }));
      return { ...(await printOne(context, document, undefined, options)), download };
    }
    const { ids, sort, limit } = list;
    const criteria = criteriaOf(context, entity, { ...list, entity: entity.slug });
    const conditions = [...(criteria.conditions ?? []), ...(ids ? [isChosen(entity)] : [])];
    const variables = new Map(criteria.variables).set(CHOSEN, ids?.map(idAt) ?? []);
    return {
      ...(await printList(context, document, { ...criteria, conditions, variables, sort, limit }, options)),
      download,
    };
  },
});

export const offered = operation({
  input: { entity: target, id: target },
  output: itemsOf(z.strictObject({ name: text, label: text })),
  async run(context, { entity, id }) {
    const documents = await offeredDocuments(context, entityToRead(context, entity), idAt(id));
    const language = readersLanguage(context.app);
    return { items: documents.map((one) => ({ name: one.name, label: textIn(language, documentLabel(one)) })) };
  },
});

/** A demo sends nothing, so this is where its people open what their mail carries. */
export const demoAttachment = operation({
  authorize: requireSignIn,
  input: { id: target, number: target },
  async run({ app, site, origin }, { id, number }) {
    const stored = site.people && (await findCall(app.database, idAt(id)));
    const attachment = stored && (await attachmentsOf(app, stored.content))[idAt(number) - 1];
    if (attachment === undefined) throw refused("NOT_FOUND", msg("document.noAttachment"));
    return { ...(await attachment.load({ publicUrl: origin })), download: true };
  },
});
