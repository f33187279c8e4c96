import { parse } from "node:path";
import { Growth } from "../authoring/growth.ts";
import { CONSTANTS } from "../compiler/markdown/layouts.ts";
import { importInBulk } from "../features/import/bulk/import.ts";
import { type DraftEntity, rowOf } from "../features/import/draft/draft.ts";
import { readerFor, settleDraft } from "../features/import/draft/rehearsal.ts";
import { samplesIn } from "../features/import/draft/sample.ts";
import { type Source, sourceOf } from "../features/import/formats/source.ts";
import { ImportRefused, placeOf } from "../features/import/input/faults.ts";
import { CommandFailure } from "../host/failure.ts";
import type { Reload, Reloader } from "../host/reloader.ts";
import { SpecificationFile } from "../host/saved-file.ts";
import { formatMessage } from "../messages/format.ts";
import { entityNamed } from "../model/lookup.ts";
import type { Model } from "../model/model.ts";
import type { SpreadsheetDraft, SpreadsheetOutcome } from "../protocol/editor.ts";
import { modelOf } from "./new-entity.ts";
import { save } from "./saving.ts";

/** Tables that are dropped together may point to each other. */
export interface Spreadsheet {
  /** By name, which may name the entity. */
  readonly files: ReadonlyMap<string, Source>;
  /** The version of the specification that they join. */
  readonly base: string;
}

const CHANGED = "The specification has changed on disk meanwhile. Drop the spreadsheet again.";

/** What `importSpreadsheet` would add. */
export async function draftSpreadsheet(path: string, spreadsheet: Spreadsheet): Promise<SpreadsheetDraft> {
  const { entities } = await drafted(path, spreadsheet);
  return {
    entities: entities.map(({ entity, fields }) => ({
      name: entity,
      fields: fields.map(({ column, name, type }) => ({ column: column.header, name, type })),
    })),
    notes: entities.flatMap(({ sample }) => sample.notes.map((note) => formatMessage(note))),
  };
}

/** Saves the specification with an entity for each table, and imports the rows as `ninefold import` does. */
export async function importSpreadsheet(
  reloader: Reloader,
  reload: Reload,
  spreadsheet: Spreadsheet,
): Promise<SpreadsheetOutcome> {
  const { entities, model } = await drafted(reloader.path, spreadsheet);
  const outcome = await save(reloader, reload, { text: model.source, base: spreadsheet.base });
  if (outcome.status === "conflict") throw new CommandFailure(CHANGED);
  if (outcome.status !== "saved")
    throw new CommandFailure("The stored data does not fit the specification. Save that first.");
  const { app, diagnostics = [] } = reloader.site;
  if (diagnostics.length > 0) throw new CommandFailure(`No rows were imported. ${diagnostics.join("\n")}`);
  const imported = [];
  for (const draft of entities) {
    const { created } = await readerFor(app.model, draft, entities, sourceNamed(spreadsheet, draft.sample.file))
      .then((reader) => importInBulk(app, reader))
      .catch(refusing(`${draft.entity} was added, but without its rows.`));
    imported.push({ entity: draft.entity, slug: entityNamed(app.model, draft.entity).slug, rows: created });
  }
  return { file: outcome.file, imported };
}

async function drafted(path: string, spreadsheet: Spreadsheet): ReturnType<typeof settleDraft> {
  const { saved } = await SpecificationFile.read(path);
  if (saved.version !== spreadsheet.base) throw new CommandFailure(CHANGED);
  const before = modelOf(saved.text, path, "The specification has an error");
  const hasCurrency =
    (before.constants.get("CURRENCY")?.line ?? 0) > 0 ||
    [...before.entities.values()].some(({ fields }) =>
      [...fields.values()].some(({ type }) => type.kind === "number" && type.style === "money"),
    );

  function modelWith(entities: readonly DraftEntity[]): Model {
    const growth = new Growth(before);
    for (const { entity, fields } of entities) growth.addEntity(entity, fields.map(rowOf));
    const { currency = before.options.currency } = entities[0] ?? {};
    if (currency !== before.options.currency) growth.addRows(CONSTANTS, [{ Name: "CURRENCY", Value: `"${currency}"` }]);
    return modelOf(growth.text, path, "The headers give no valid entity");
  }

  const surroundings = {
    names: [...before.entities.keys(), ...before.roles.keys()],
    currency: hasCurrency ? before.options.currency : undefined,
  };
  const reading = <Result>(name: string, work: (source: Source) => Promise<Result>): Promise<Result> =>
    work(sourceNamed(spreadsheet, name)).catch(refusing(`${name} cannot be read as a table.`));
  const samples = [];
  for (const name of spreadsheet.files.keys()) {
    samples.push(...(await reading(name, (source) => samplesIn(name, parse(name).name, source))));
  }
  return settleDraft(samples, { surroundings, modelWith, withSource: reading });
}

const sourceNamed = ({ files }: Spreadsheet, name: string): Source => files.get(name) ?? sourceOf(new Uint8Array());

const refusing =
  (lead: string) =>
  (error: unknown): never => {
    if (!(error instanceof ImportRefused)) throw error;
    const lines = error.faults.map((fault) =>
      [...placeOf(fault), fault.message].map((part) => formatMessage(part)).join(": "),
    );
    throw new CommandFailure([lead, ...lines].join("\n"));
  };
