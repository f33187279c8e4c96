import type { Model } from "../model/model.ts";
import { startFunctions } from "../model/own-functions.ts";
import { type Allowance, checkPromises, type PromiseResult } from "./promises/promises.ts";
import { type Finding, finding } from "./reporting/finding.ts";
import type { Replayer } from "./scenarios/search.ts";
import { findWarnings } from "./warnings/warnings.ts";

export interface Analysis {
  /** In the document's order. */
  readonly diagnostics: Finding[];
  readonly promises: PromiseResult[];
}

/** What can be said of a specification that compiles. The solver is loaded only if some question needs it. */
export async function analyse(
  model: Model,
  allowances: readonly Allowance[] = [],
  replayer?: Replayer,
): Promise<Analysis> {
  const unstarted = (await startFunctions(model)).map((problem) => finding(model, "error", problem));
  const { diagnostics, promises } = await checkPromises(model, allowances, replayer);
  diagnostics.push(...unstarted, ...(await findWarnings(model)));
  return { diagnostics: diagnostics.toSorted((one, other) => one.span.start - other.span.start), promises };
}
