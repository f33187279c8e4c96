import { type Command, InvalidArgumentError } from "commander";
import type { Application } from "../../engine/context/application.ts";
import { APPLICATION } from "../../engine/context/caller.ts";
import { USER } from "../../expr/tree.ts";
import type { Progress } from "../../features/import/bulk/import.ts";
import { ImportRefused } from "../../features/import/input/faults.ts";
import { COMMAND_LINE_LIMITS, type ImportOptions, LEAVE_OUT } from "../../features/import/input/options.ts";
import type { ImportSummary, RowReader } from "../../features/import/row-reader.ts";
import { CommandFailure } from "../../host/failure.ts";
import type { StorageOptions } from "../../host/storage.ts";
import { withStoredApplication } from "../../host/stored-application.ts";
import { formatMessage } from "../../messages/format.ts";
import { counted } from "../../schema/migration/plan.ts";
import { addStorageOptions, entityCalled, specCommand } from "../shared/arguments.ts";
import { describeRefusal, describeTable, hintFor, withDataFile } from "../shared/data-file.ts";
import { addFileOptions, repeated } from "../shared/file-options.ts";
import { type OutputOptions, print, printResult } from "../shared/output.ts";

type Mapping = readonly (readonly [header: string, field: string])[];

interface Flags extends StorageOptions, Omit<ImportOptions, "mapping" | "columns">, OutputOptions {
  readonly map?: Mapping;
  readonly ignore?: Mapping;
}

export function registerImport(program: Command): void {
  const command = specCommand(program, "import", "add or update records from a file, all rows or none")
    .argument("<entity>", "what each row becomes")
    .argument("<file>", "CSV, TSV, XLSX or JSON; - for standard input")
    .option("--dry-run", "check everything, and store nothing")
    .option("--update-by <field>", "update the records that have a row's value in this field")
    .option("--map <column=field>", "say which field a column holds; repeat it for several", addMapping)
    .option("--ignore <column>", "leave a column out; repeat it for several", addIgnored)
    .option("--create-missing <field>", "create the records that this reference names and that do not exist", repeated);
  addFileOptions(command).option("--json", "print the result, or the faults, as JSON");
  addStorageOptions(command).action(importFile);
}

function addMapping(pair: string, earlier: Mapping = []): Mapping {
  const at = pair.lastIndexOf("=");
  if (at < 1 || at === pair.length - 1) throw new InvalidArgumentError("Write it as column=field.");
  return [...earlier, [pair.slice(0, at).trim(), pair.slice(at + 1).trim()]];
}

const addIgnored = (header: string, earlier: Mapping = []): Mapping => [...earlier, [header, LEAVE_OUT]];

async function importFile(spec: string, entityName: string, path: string, flags: Flags): Promise<void> {
  const { openRowReader } = await import("../../features/import/row-reader.ts");
  const options = { ...flags, mapping: new Map([...(flags.map ?? []), ...(flags.ignore ?? [])]) };
  try {
    await withDataFile(path, (source) =>
      withStoredApplication(spec, { ...flags, onlyLooks: flags.dryRun, inBulk: true }, async (app) => {
        const { model } = app;
        const entity = entityCalled(model, entityName);
        const rowReader = await openRowReader({
          model,
          entity,
          caller: APPLICATION,
          source,
          options,
          limits: COMMAND_LINE_LIMITS,
        });
        const { table } = rowReader;
        // Only these two are beyond doubt.
        const isCertain = /^(?:ascii|utf-?8)$/i.test(table.encoding ?? "UTF-8");
        if (flags.dryRun || !isCertain) process.stderr.write(`${describeTable(path, table)}\n`);
        const outcome = await importWithProgress(app, rowReader);
        printOutcome(entity.name, { ...outcome, encoding: table.encoding }, flags);
        if (entity.name === USER && outcome.created > 0 && !flags.dryRun) {
          process.stderr.write(
            "They have no password yet. `ninefold user invite --new` gives each a link to choose one.\n",
          );
        }
      }),
    );
  } catch (error) {
    throw error instanceof ImportRefused ? failureFor(path, error, flags) : error;
  }
}

/** The bar shows only on a terminal. */
async function importWithProgress(app: Application, rowReader: RowReader): Promise<ImportSummary> {
  const [{ importInBulk }, { default: bars }] = await Promise.all([
    import("../../features/import/bulk/import.ts"),
    import("cli-progress"),
  ]);
  const bar = new bars.SingleBar(
    { format: "{bar} {percentage}%  {rows} rows{stage}", clearOnComplete: true, linewrap: true },
    bars.Presets.shades_classic,
  );
  const progress: Progress = (rows, share) =>
    bar.update(share, { rows: rows.toLocaleString("en"), stage: share < 1 ? "" : ", checking the rules" });
  bar.start(1, 0, { rows: 0, stage: "" });
  let outcome: ImportSummary | undefined;
  try {
    outcome = await importInBulk(app, rowReader, progress);
    return outcome;
  } finally {
    bar.stop();
    for (const note of (outcome ?? rowReader).notes) process.stderr.write(`${formatMessage(note)}\n`);
  }
}

function printOutcome(
  entity: string,
  outcome: ImportSummary & { encoding?: string },
  { json, dryRun = false, updateBy }: Flags,
): void {
  const { created, updated, unchanged } = outcome;
  const notes = outcome.notes.map((note) => formatMessage(note));
  const rows = counted(created + updated + unchanged, "row");
  const parts = updateBy === undefined ? "" : `: ${created} created, ${updated} updated, ${unchanged} unchanged`;
  const sentence = dryRun
    ? `Would import ${rows} into ${entity}${parts}. Nothing was stored.`
    : `Imported ${rows} into ${entity}${parts}.`;
  printResult({ json }, { ...outcome, notes, dryRun, faults: [] }, sentence);
}

function failureFor(path: string, refusal: ImportRefused, { json, dryRun = false }: Flags): CommandFailure {
  const count = counted(refusal.faults.length, "fault");
  const summary = `Nothing was imported: ${refusal.complete ? count : `it stopped after ${count}`}.`;
  if (!json) return new CommandFailure(`${describeRefusal(path, refusal)}\n${summary}`);
  const faults = refusal.faults.map((fault) => {
    const { row = null, column = null, value = null, field = null, code, message } = fault;
    return { row, column, value, field, code, message: formatMessage(message), hint: hintFor(fault) ?? null };
  });
  print(JSON.stringify({ created: 0, updated: 0, unchanged: 0, notes: [], dryRun, faults }));
  return new CommandFailure(summary);
}
