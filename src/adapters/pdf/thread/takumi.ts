import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import signs from "@fontsource/dejavu-sans/files/dejavu-sans-latin-400-normal.woff2";
import emoji from "@fontsource/noto-emoji/files/noto-emoji-emoji-400-normal.woff2";
import upright from "inter-ui/variable/InterVariable.woff2";
import italic from "inter-ui/variable/InterVariable-Italic.woff2";
import { initSync, type MeasuredSize, PdfRenderer, type RenderOptions } from "takumi-pdf/no-init";
import { PrintFailed, PrintTooLarge, type Stationery } from "../../../engine/context/printer.ts";
import { andList, msg } from "../../../messages/message.ts";
import { memoize } from "../../../model/lookup.ts";
import { withMostMemory } from "../../wasm.ts";
import { LIMITS } from "../jobs.ts";
import { drawable } from "./bitmaps.ts";

// The only file that knows the library that lays out pages.

const wasm = readFileSync(createRequire(import.meta.url).resolve("takumi-pdf/takumi_pdf_wasm_bg.wasm"));
const { memory } = initSync({ module: withMostMemory(wasm, LIMITS.memoryMb * 2 ** 20) });

const MOST_NAMED = 5;

/** What a footer holds in the place of `{page}` and `{pages}`. */
export const COUNTERS = { page: '<span class="pageNumber"></span>', pages: '<span class="totalPages"></span>' };

export const memoryInUse = (): number => memory.buffer.byteLength;

/** Lengths are in millimetres. */
export interface Sheets {
  readonly html: string;
  readonly css: readonly string[];
  /** By their `src`. */
  readonly images: ReadonlyMap<string, Uint8Array>;
  readonly title: string;
  readonly width: number;
  readonly height: number;
  readonly margin: number;
  readonly footer?: { readonly html: string; readonly onFirstPage: boolean };
  /** With the structure that screen readers follow. */
  readonly tagged: boolean;
}

type Measured = Pick<Sheets, "html" | "css" | "images" | "width">;

const drawableOnce = memoize(drawable);

const pixels = (millimetres: number): number => (millimetres * 96) / 25.4;

export class Typesetter {
  readonly #renderer = new PdfRenderer();
  readonly #families: string[] = [];
  readonly #language: string;

  private constructor(language: string) {
    this.#language = language;
  }

  static async with({ fonts, language }: Stationery): Promise<Typesetter> {
    const typesetter = new Typesetter(language);
    const own = [
      { name: "Inter", data: upright },
      { name: "Inter", style: "italic", data: italic },
    ];
    // People put all sorts of signs into a name, which should not hold up their invoice.
    const lastResort = [signs, emoji];
    for (const font of [...own, ...fonts.map(({ bytes }) => bytes), ...lastResort]) {
      const families = await explained(typesetter.#renderer.registerFont(font));
      typesetter.#families.push(
        ...families.map(({ name }) => name).filter((name) => !typesetter.#families.includes(name)),
      );
    }
    return typesetter;
  }

  async render(sheets: Sheets): Promise<Uint8Array> {
    const { html, footer, title, tagged } = sheets;
    const side = pixels(sheets.margin);
    const band = footer && (await this.#measure({ ...sheets, html: footer.html })).height;
    const options: RenderOptions = {
      ...(await this.#resources(sheets)),
      size: { width: pixels(sheets.width), height: pixels(sheets.height) },
      margin: { top: side, left: side, right: side, bottom: Math.max(side, band ?? 0) },
      footer: footer?.html,
      pages: footer?.onFirstPage === false ? { first: { footer: false } } : undefined,
      metadata: { title, creator: "Ninefold" },
      tagged,
    };
    return explained(this.#renderer.render(html, options));
  }

  async heightOf(sheets: Measured): Promise<number> {
    return (await this.#measure(sheets)).height / pixels(1);
  }

  /** The least width that leaves nothing of a table out. */
  async leastWidthOf(sheets: Measured): Promise<number> {
    const html = `<div style="width: min-content">${sheets.html}</div>`;
    const css = [...sheets.css, "html :not(table *) { width: auto !important; }"];
    return (await this.#measure({ ...sheets, html, css })).width / pixels(1);
  }

  free(): void {
    this.#renderer.free();
  }

  async #measure(sheets: Measured): Promise<MeasuredSize> {
    const options = { ...(await this.#resources(sheets)), viewport: { width: Math.ceil(pixels(sheets.width)) } };
    return explained(this.#renderer.measure(sheets.html, options));
  }

  async #resources({ css, images }: Pick<Sheets, "css" | "images">) {
    const sources = [];
    for (const [src, bytes] of images) sources.push({ src, data: await drawableOnce(bytes) });
    return { css, images: { sources, cache: "none" as const }, fontFamilies: this.#families, lang: this.#language };
  }
}

/** The library's errors differ only in their text. When its memory is used up, it traps. */
async function explained<Result>(work: Promise<Result>): Promise<Result> {
  try {
    return await work;
  } catch (error) {
    const { name, message } = error instanceof Error ? error : new Error(String(error));
    if (name === "RuntimeError" || name === "RangeError")
      throw new PrintTooLarge(msg("document.memory", { most: LIMITS.memoryMb }));
    if (message.startsWith("No registered font")) {
      const missing = [...message.matchAll(/\(U\+([\dA-F]+)\)/g)].slice(0, MOST_NAMED);
      const named = missing.map(
        ([code, digits = ""]) => `${String.fromCodePoint(Number.parseInt(digits, 16))} ${code}`,
      );
      throw new PrintFailed(msg("document.glyphs", { characters: andList(named) }));
    }
    if (message.includes("spans more than")) throw new PrintTooLarge(msg("document.pages", { most: LIMITS.pages }));
    if (message.includes("image")) throw new PrintFailed(msg("document.image"));
    // What follows the name of a property quotes its value, which may be data.
    throw new PrintFailed(msg("document.failed", { cause: message.replace(/^(Error: )+|[,:"].*/gs, "") }));
  }
}
