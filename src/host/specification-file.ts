import { createReadStream } from "node:fs";
import { buffer } from "node:stream/consumers";
import { folderOf } from "../adapters/files/folder.ts";
import { attempt, compile, type Diagnostic } from "../compiler/compile.ts";
import { renderDiagnostic } from "../compiler/render.ts";
import type { Folder } from "../model/folder.ts";
import { LIMITS } from "../model/limits.ts";
import { sourceOf } from "../model/lookup.ts";
import type { Model } from "../model/model.ts";
import { startFunctions } from "../model/own-functions.ts";
import { Source } from "../model/source.ts";
import { CommandFailure } from "./failure.ts";

/** UTF-16 takes up to twice the bytes, and this is enough beyond that for the compiler to see the excess. */
const MOST_BYTES = 2 * LIMITS.specificationBytes + 16;

const REASONS = new Map([
  ["ENOENT", "there is no such file or folder"],
  ["ENOTDIR", "there is no such file or folder"],
  ["EISDIR", "it is a folder"],
  ["EACCES", "permission is denied"],
  ["EPERM", "permission is denied"],
  ["ENOSPC", "the disk is full"],
  ["EDQUOT", "the disk quota is used up"],
  ["EEXIST", "it exists already"],
]);

/** Why the file system refused, to finish a sentence. */
export function reasonOf(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  return REASONS.get("code" in error ? String(error.code) : "") ?? error.message;
}

/** Compiles a specification and prints its diagnostics. */
export async function loadModel(path: string, overrides: Partial<Folder> = {}): Promise<Model> {
  const source = await readSpecification(path);
  const compilation = compile(source, { ...folderOf(path), ...overrides });
  const unstarted = compilation.ok ? await unstartedFunctions(compilation.model) : [];
  const diagnostics = [...compilation.diagnostics, ...unstarted];
  printDiagnostics(process.stderr, diagnostics, source, path);
  if (compilation.ok && unstarted.length === 0) return compilation.model;
  throw new CommandFailure(`${path} has ${countOf(diagnostics, "error")}.`);
}

/** Another text in the place of that file, unless it has errors. */
export const variantOf = (source: string, path: string, overrides: Partial<Folder>): Model | undefined =>
  attempt(source, { ...folderOf(path), ...overrides }).model;

export async function unstartedFunctions(model: Model): Promise<Diagnostic[]> {
  const problems = await startFunctions(model);
  return problems.map((problem) => ({
    severity: "error",
    ...problem,
    ...sourceOf(model).positionAt(problem.span.start),
  }));
}

export async function requireStartedFunctions(model: Model, path: string): Promise<void> {
  const texts = (await unstartedFunctions(model)).map((one) => renderDiagnostic(one, sourceOf(model), path));
  if (texts.length > 0) throw new CommandFailure(texts.join("\n\n"));
}

export function countOf(diagnostics: readonly Diagnostic[], severity: Diagnostic["severity"]): string {
  const count = diagnostics.filter((diagnostic) => diagnostic.severity === severity).length;
  return `${count === 0 ? "no" : count} ${severity}${count === 1 ? "" : "s"}`;
}

export function printDiagnostics(
  stream: NodeJS.WriteStream,
  diagnostics: readonly Diagnostic[],
  text: string,
  path: string,
): void {
  const colour = stream.isTTY === true && stream.hasColors();
  const source = new Source(text);
  for (const diagnostic of diagnostics) stream.write(`${renderDiagnostic(diagnostic, source, path, { colour })}\n\n`);
}

/** The text of a file in UTF-8, or in UTF-16 with a byte-order mark. */
export const readSpecification = async (path: string): Promise<string> => decoded(await readStart(path), path);

export function decoded(bytes: Buffer, path: string): string {
  const refuse = (what: string): CommandFailure => new CommandFailure(`${path} ${what}. Save it as UTF-8 Markdown.`);
  let text: string;
  try {
    // A file that was cut short may end inside a character, which `stream` lets pass.
    text = new TextDecoder(encodingOf(bytes), { fatal: true }).decode(bytes, { stream: bytes.length >= MOST_BYTES });
  } catch {
    const lines = bytes.toString("utf8").split("\uFFFD", 1)[0]?.split("\n") ?? [];
    throw refuse(bytes.includes(0) ? "is not a text file" : `is not UTF-8 text (line ${lines.length})`);
  }
  if (text.includes("\0")) throw refuse("is not a text file, or is UTF-16 without a byte-order mark");
  return text;
}

export const readStart = (path: string): Promise<Buffer> =>
  buffer(createReadStream(path, { end: MOST_BYTES })).catch((error: unknown) => {
    throw new CommandFailure(`Cannot read ${path}: ${reasonOf(error)}.`);
  });

export function encodingOf(bytes: Buffer): string {
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return "utf-16le";
  return bytes[0] === 0xfe && bytes[1] === 0xff ? "utf-16be" : "utf-8";
}
