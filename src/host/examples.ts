import { pdfPrinter as printer } from "../adapters/pdf/printer.ts";
import type { Log } from "../engine/context/ports.ts";
import type { Coverage } from "../features/examples/coverage.ts";
import type { RunnerParts } from "../features/examples/example-runner.ts";
import { type ExampleResult, examplesOf, runExample } from "../features/examples/run.ts";
import type { Model } from "../model/model.ts";
import { openApplication } from "../schema/open.ts";
import { readSettings } from "./environment.ts";
import { openThrowawayStorage, type StorageOptions } from "./storage.ts";

/** Whatever goes wrong in an example is part of its result. */
const SILENT: Log = { info: () => undefined, warn: () => undefined, error: () => undefined };

export const runnerParts = (model: Model): Omit<RunnerParts, "database"> => ({
  model,
  settings: readSettings(model).settings,
  log: SILENT,
  printer,
  openApplication,
});

/** Runs the examples one after another, each on a throwaway database. */
export async function* exampleResults(
  model: Model,
  storage: Pick<StorageOptions, "database">,
  observer?: Coverage,
): AsyncGenerator<ExampleResult> {
  const parts = runnerParts(model);
  for (const example of examplesOf(model)) {
    const database = await openThrowawayStorage(storage);
    yield await runExample({ ...parts, database, observer }, example).finally(() => database.close());
  }
}
