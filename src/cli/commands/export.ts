import { once } from "node:events";
import { type Command, Option } from "commander";
import { APPLICATION } from "../../engine/context/caller.ts";
import { contextFor } from "../../engine/context/context.ts";
import { EXPORT_FORMATS, type ExportFormat } from "../../features/export/formats.ts";
import { DECIMAL_MARKS, type DecimalMark } from "../../features/import/input/options.ts";
import { CommandFailure } from "../../host/failure.ts";
import type { StorageOptions } from "../../host/storage.ts";
import { withStoredApplication } from "../../host/stored-application.ts";
import { addStorageOptions, entityCalled, specCommand } from "../shared/arguments.ts";
import type { OutputOptions } from "../shared/output.ts";

interface Flags extends StorageOptions, OutputOptions {
  readonly format: ExportFormat;
  readonly where?: string;
  readonly search?: string;
  readonly sort?: string[];
  readonly fields?: string[];
  readonly bom?: boolean;
  readonly decimal?: DecimalMark;
}

const commaSeparated = (text: string): string[] => text.split(",").map((item) => item.trim());

export function registerExport(program: Command): void {
  const command = specCommand(program, "export", "write an entity's records to standard output")
    .argument("<entity>", "whose records to write")
    .addOption(new Option("--format <format>", "the kind of file").choices(EXPORT_FORMATS).default("csv"))
    .addOption(new Option("--json", "the same as --format json").implies({ format: "json" }))
    .option("--where <condition>", "only the records for which this holds")
    .option("--search <words>", "only the records that have these words")
    .option("--sort <fields>", "such as -total,owner.name (default: id)", commaSeparated)
    .option("--fields <fields>", "such as title,owner.email (default: all)", commaSeparated)
    .option("--bom", "write CSV for Excel: with a byte-order mark, and the decimal mark of LOCALE")
    .addOption(
      new Option("--decimal <mark>", "in CSV; a comma brings semicolons between cells").choices(DECIMAL_MARKS),
    );
  addStorageOptions(command).action(exportEntity);
}

async function exportEntity(spec: string, entityName: string, flags: Flags): Promise<void> {
  const { format, where, search: q, sort, fields, decimal, bom: byteOrderMark } = flags;
  if (format === "xlsx" && process.stdout.isTTY) {
    throw new CommandFailure("A workbook cannot be shown here. Send it to a file, by adding > NAME.xlsx", 2);
  }
  const { exportRecords } = await import("../../features/export/export.ts");
  await withStoredApplication(spec, { ...flags, onlyLooks: true, inBulk: true }, async (app) => {
    const query = { format, where, q, sort, fields, byteOrderMark, decimal };
    const pieces = await exportRecords(contextFor(app, APPLICATION), entityCalled(app.model, entityName), query);
    for await (const piece of pieces) {
      if (!process.stdout.write(piece) && !(await isStillRead())) return;
    }
  });
}

/** Waits for the reader, who may have left, as `head` does. */
async function isStillRead(): Promise<boolean> {
  if (process.stdout.destroyed) return false;
  return once(process.stdout, "drain").then(
    () => true,
    () => false,
  );
}
