import { readersLanguage } from "../../engine/context/application.ts";
import type { Context } from "../../engine/context/context.ts";
import { asRefusal, notFound, Refused, refused } from "../../engine/context/refusal.ts";
import { Composer } from "../../engine/outbox/composer.ts";
import type { DocumentContent } from "../../engine/outbox/content.ts";
import type { ListShape } from "../../engine/read/listing.ts";
import { listIds, readableFields } from "../../engine/read/records.ts";
import { FairSemaphore } from "../../engine/scheduling/fair-share.ts";
import { withRests, yieldIfDue } from "../../engine/scheduling/time-slice.ts";
import { CompleteWorld, incomplete } from "../../engine/workspace/complete-world.ts";
import { Workspace } from "../../engine/workspace/workspace.ts";
import { msg } from "../../messages/message.ts";
import type { DocumentCall } from "../../model/call.ts";
import { documentsFor } from "../../model/document-calls.ts";
import type { Entity } from "../../model/entity.ts";
import { LIMITS } from "../../model/limits.ts";
import { entityNamed } from "../../model/lookup.ts";
import { type Pdf, type PrintOptions, pdfName, printPdf } from "./printing.ts";

// Documents that a caller asks for, with their own rights.

const MOST_SECONDS = 120;
/** Of all the records of one PDF, which are held until each has had its turn. */
const MOST_CHARACTERS = 30_000_000;

const turns = (permits: number, maxWaiting: number): FairSemaphore =>
  new FairSemaphore({ permits, share: 1, maxWaiting, busy: () => refused("BUSY", msg("database.overloaded")) });

/** A snapshot has a connection to itself, and a long PDF holds much memory. */
const [readingTurns, listTurns] = [turns(3, 500), turns(2, 20)];

function composerFor(
  context: Context,
  pause = yieldIfDue,
): (document: DocumentCall, id: number | undefined) => Promise<DocumentContent> {
  const deadline = performance.now() + MOST_SECONDS * 1000;
  const check = (): Promise<void> | undefined => {
    context.app.requester?.signal.throwIfAborted();
    if (performance.now() > deadline) throw refused("TOO_LARGE", msg("document.time", { most: MOST_SECONDS }));
    return pause();
  };
  return async (document, id) => {
    const workspace = new Workspace(context);
    const world = new CompleteWorld(workspace, check);
    const subject = id === undefined ? undefined : { entity: entityNamed(context.app.model, document.entity), id };
    if (subject && !(await world.mayRead(subject.entity.name, subject.id)))
      throw new Refused([notFound(subject.entity)]);
    if (
      !context.caller.trusted &&
      !documentsFor(context.app.model, context.caller.roles, document.entity).includes(document)
    ) {
      throw incomplete();
    }
    return new Composer(workspace, subject, { world }).document(document, readersLanguage(context.app));
  };
}

/** They are read from one state of the data, so a total always fits its lines. */
export const contentsFor = (context: Context, document: DocumentCall, ids: readonly (number | undefined)[]) =>
  readingTurns.run(context.app.requester, () =>
    context.app.database.snapshot(async (connection) => {
      const compose = composerFor({ ...context, connection }, ids.length > 1 ? withRests() : yieldIfDue);
      const contents: DocumentContent[] = [];
      let characters = 0;
      for (const id of ids) {
        const content = await compose(document, id);
        characters += JSON.stringify(content).length;
        if (characters > MOST_CHARACTERS) {
          throw refused("TOO_LARGE", msg("document.characters", { name: document.name, most: MOST_CHARACTERS }));
        }
        contents.push(content);
      }
      return contents;
    }),
  );

/** `id` is absent for a document without `For`. */
export const printOne = async (
  context: Context,
  document: DocumentCall,
  id: number | undefined,
  options: PrintOptions,
) => printPdf(context.app, await contentsFor(context, document, [id]), options);

export function printList(
  context: Context,
  document: DocumentCall,
  { limit, ...list }: ListShape & { readonly limit?: number },
  options: PrintOptions,
): Promise<Pdf> {
  const { app } = context;
  return listTurns.run(app.requester, async () => {
    const ids = (await listIds(context, entityNamed(app.model, document.entity), list)).slice(0, limit);
    if (ids.length === 0) throw refused("NOT_FOUND", msg("document.none"));
    const most = LIMITS.printedRecords;
    if (ids.length > most) throw refused("TOO_LARGE", msg("document.records", { most }));
    const pdf = await printPdf(app, await contentsFor(context, document, ids), options);
    return ids.length === 1 ? pdf : { ...pdf, name: pdfName(`${document.name.replace(/_pdf$/, "")} (${ids.length})`) };
  });
}

/** Those that the caller can have of this record. One that would fail for another reason is offered, and says why. */
export async function offeredDocuments(context: Context, entity: Entity, id: number): Promise<DocumentCall[]> {
  if ((await readableFields(context, entity, id)) === undefined) throw new Refused([notFound(entity)]);
  return readingTurns.run(context.app.requester, async () => {
    const compose = composerFor(context);
    const offered: DocumentCall[] = [];
    for (const document of documentsFor(context.app.model, context.caller.roles, entity.name)) {
      const isForbidden = await compose(document, id).then(
        () => false,
        (error: unknown) => {
          const refusal = asRefusal(error);
          if (refusal === undefined) throw error;
          return refusal.faults[0]?.code === "FORBIDDEN";
        },
      );
      if (!isForbidden) offered.push(document);
    }
    return offered;
  });
}
