import { buffer } from "node:stream/consumers";
import type { Application } from "../../engine/context/application.ts";
import { APPLICATION } from "../../engine/context/caller.ts";
import { contextFor } from "../../engine/context/context.ts";
import type { Mail } from "../../engine/context/ports.ts";
import { type CallContent, everyDocumentIn, shown } from "../../engine/outbox/content.ts";
import { loadFiles } from "../../engine/storage/stored-file.ts";
import { type PrintOptions, pdfName, printPdf } from "../documents/printing.ts";
import { fileContent } from "../files/downloads.ts";

export interface Attachment {
  readonly name: string;
  load(options: PrintOptions): Promise<NonNullable<Mail["attachments"]>[number]>;
}

/** A mail's files, and then its documents in each of its languages. A document's own call has just itself. */
export async function attachmentsOf(app: Application, content: CallContent): Promise<Attachment[]> {
  const context = contextFor(app, APPLICATION);
  const ids = content.kind === "email" ? content.files : [];
  const files = (await loadFiles(context.connection, ids)).sort(
    (one, other) => ids.indexOf(one.id) - ids.indexOf(other.id),
  );
  return [
    ...files.map(
      (file): Attachment => ({
        name: file.name,
        load: async () => ({ name: file.name, type: file.type, bytes: await buffer(fileContent(context, file)) }),
      }),
    ),
    ...everyDocumentIn(content).map(
      (document): Attachment => ({
        name: pdfName(shown(document.fileName)),
        load: (options) => printPdf(app, [document], options),
      }),
    ),
  ];
}
