import { buffer } from "node:stream/consumers";
import type { Application } from "../../engine/context/application.ts";
import { APPLICATION } from "../../engine/context/caller.ts";
import { contextFor } from "../../engine/context/context.ts";
import type { Piece, Printer, Printout, Stationery } from "../../engine/context/printer.ts";
import { refused } from "../../engine/context/refusal.ts";
import { type DocumentContent, filesOf, type OpenText } from "../../engine/outbox/content.ts";
import { closed } from "../../engine/outbox/gaps.ts";
import { loadFiles } from "../../engine/storage/stored-file.ts";
import { msg } from "../../messages/message.ts";
import { shadesOf } from "../../model/accent.ts";
import { type Language, languageTagged } from "../../model/language.ts";
import { memoize } from "../../model/lookup.ts";
import type { Model } from "../../model/model.ts";
import { fileContent } from "../files/downloads.ts";
import { fileName } from "../files/uploads.ts";

export const PDF_TYPE = "application/pdf";

const MOST_IMAGE_MB = 64;

export interface Pdf {
  readonly name: string;
  readonly type: typeof PDF_TYPE;
  readonly bytes: Uint8Array;
}

export interface PrintOptions {
  /** Where people reach the application, without a closing slash. */
  readonly publicUrl: string;
  /** For work in the background, which has no requester. */
  readonly signal?: AbortSignal;
}

/** Its name is fit for a header and for any file system. */
export function pdfName(written: string): string {
  const stem = written.replace(/[/\\:*?"<>|]/g, "-").replace(/\.pdf\s*$/i, "");
  return fileName(`${[...stem.replace(/^[\s.]+/, "")].slice(0, 200).join("").trim() || "document"}.pdf`);
}

/** One PDF of them all, named after the first. */
export async function printPdf(
  app: Application,
  contents: readonly DocumentContent[],
  { publicUrl, signal }: PrintOptions,
): Promise<Pdf> {
  const printouts = contents.map((content) => () => printoutOf(app, content, publicUrl));
  const bytes = await printerOf(app).print(
    printouts,
    stationeryOf(app.model, contents[0]),
    app.requester ?? { key: "", signal },
  );
  return { name: pdfName(closed(app, publicUrl, contents[0]?.fileName ?? [])), type: PDF_TYPE, bytes };
}

export const printedText = async (app: Application, content: DocumentContent, publicUrl: string): Promise<string> =>
  printerOf(app).textOf(await printoutOf(app, content, publicUrl), stationeryOf(app.model, content));

function printerOf({ printer }: Application): Printer {
  if (printer === undefined) throw new Error("The application was opened without a printer");
  return printer;
}

const stationeries = memoize(({ look: { accent, logo, fonts } }: Model) =>
  memoize(
    ({ tag }: Language): Stationery => ({
      language: tag,
      accent: accent && shadesOf(accent, "light").text,
      logo: logo?.bytes,
      fonts,
    }),
  ),
);

const stationeryOf = (model: Model, content: DocumentContent | undefined): Stationery =>
  stationeries(model)(languageTagged(model.languages, content?.language));

async function printoutOf(app: Application, content: DocumentContent, publicUrl: string): Promise<Printout> {
  const images = await imagesOf(app, content);
  const resolved = (piece: Piece<OpenText, string>): Piece => {
    if (typeof piece === "string" || piece.kind === "mark") return piece;
    if (piece.kind !== "image") return { ...piece, text: closed(app, publicUrl, piece.text) };
    const image = images.get(piece.image);
    if (image === undefined) throw refused("NOT_FOUND", msg("upload.deleted"));
    return { ...piece, image };
  };
  const { markup, css, page, body, footer } = content;
  const name = pdfName(closed(app, publicUrl, content.fileName));
  return { fileName: name, markup, css, page, body: body.map(resolved), footer: footer?.map(resolved) };
}

async function imagesOf(app: Application, content: DocumentContent): Promise<Map<string, Uint8Array>> {
  const context = contextFor(app, APPLICATION);
  const files = await loadFiles(context.connection, filesOf(content));
  if (files.reduce((sum, { size }) => sum + size, 0) > MOST_IMAGE_MB * 2 ** 20) {
    throw refused("TOO_LARGE", msg("document.images", { most: MOST_IMAGE_MB }));
  }
  const images = new Map<string, Uint8Array>();
  for (const file of files) images.set(file.id, await buffer(fileContent(context, file)));
  return images;
}
