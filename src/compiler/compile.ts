import type { Problem } from "../expr/problem.ts";
import { type Folder, NO_FOLDER } from "../model/folder.ts";
import { isTooLarge, LIMITS } from "../model/limits.ts";
import type { Model } from "../model/model.ts";
import { buildModel } from "./build-model.ts";
import { checkStoredUses } from "./constants/own-functions.ts";
import { readDocument } from "./markdown/document.ts";
import { type Suppression, suppress } from "./markdown/suppressions.ts";
import { checkLinkUses } from "./permissions/link-uses.ts";
import { CompilationAborted, type Diagnostic } from "./reading/diagnostics.ts";
import { createReader, type Reader } from "./reading/reader.ts";

export type { Diagnostic } from "./reading/diagnostics.ts";

/** `diagnostics` are in the document's order, and `open` holds the numbers of the open sections. */
export type Compilation = {
  readonly diagnostics: Diagnostic[];
  readonly open: number[];
} /** `suppressions` are the comments that are left for the checker's warnings. */ & (
  | { readonly ok: true; readonly model: Model; readonly suppressions: readonly Suppression[] }
  /** `draft` has gaps and ill-typed parts. It serves only to look up names while the author types. */
  | { readonly ok: false; readonly draft?: Model }
);

const TOO_LARGE: Diagnostic = {
  severity: "error",
  code: "too-large",
  message: `A specification can be ${LIMITS.specificationBytes / 2 ** 20} MB at most`,
  hint: "Data belongs in the application, not in its specification.",
  span: { start: 0, end: 0 },
  line: 1,
  column: 1,
};

/**
 * Turns a specification into a Model. It returns what is wrong with any input, and does not throw.
 * Without a `folder`, naming a file or a module is a mistake.
 */
export function compile(source: string, folder: Folder = NO_FOLDER): Compilation {
  if (isTooLarge(source)) return { ok: false, diagnostics: [TOO_LARGE], open: [] };
  const reader = createReader(source, folder);
  const { model, open, suppressions } = read(reader);
  const { diagnostics, unused } = suppress(reader.diagnostics.list(), suppressions);
  if (model === undefined || reader.diagnostics.errorCount > 0) return { ok: false, draft: model, diagnostics, open };
  return { ok: true, model, suppressions: unused, diagnostics, open };
}

/** For tools that try out a change. `model` is there only without errors. */
export interface Attempt {
  readonly model?: Model;
  readonly errors: readonly Problem[];
}

/** Like `compile`, but gives the errors with their causes, and a mistake at each place that repeats it. */
export function attempt(source: string, folder: Folder = NO_FOLDER): Attempt {
  if (isTooLarge(source)) return { errors: [TOO_LARGE] };
  const reader = createReader(source, folder);
  const { model } = read(reader);
  const errors = reader.diagnostics.everyError();
  return { model: errors.length === 0 ? model : undefined, errors };
}

function read(reader: Reader): { model?: Model; open: number[]; suppressions: readonly Suppression[] } {
  let open: number[] = [];
  let suppressions: readonly Suppression[] = [];
  let model: Model | undefined;
  try {
    const document = readDocument(reader);
    ({ open, suppressions } = document);
    model = buildModel(reader, document);
    if (reader.diagnostics.errorCount === 0) checkStoredUses(reader, model);
    if (reader.diagnostics.errorCount === 0) checkLinkUses(reader, model);
  } catch (error) {
    if (isStackOverflow(error)) reader.diagnostics.outOfStack();
    else if (!(error instanceof CompilationAborted)) throw error;
  }
  return { model, open, suppressions };
}

/** Each kind of nesting has its limit, but deep formulas along a long chain of fields multiply the two. */
const isStackOverflow = (error: unknown): boolean => error instanceof RangeError && /call stack/i.test(error.message);
