import { APPLICATION } from "../../../engine/context/caller.ts";
import { type Message, msg } from "../../../messages/message.ts";
import { entityNamed } from "../../../model/lookup.ts";
import type { Model } from "../../../model/model.ts";
import { Targets } from "../columns.ts";
import type { Source } from "../formats/source.ts";
import { type ImportFault, ImportRefused } from "../input/faults.ts";
import { COMMAND_LINE_LIMITS, type DateOrder, type FileOptions } from "../input/options.ts";
import { openRowReader, type RowReader } from "../row-reader.ts";
import { columnName } from "../table/column-names.ts";
import { type DraftEntity, draftEntities, type Surroundings } from "./draft.ts";
import type { Sample } from "./sample.ts";

const FIRST_YEAR = 1950;

/** The columns that an import would not give their fields by itself. */
export function mappingFor(model: Model, draft: DraftEntity, all: readonly DraftEntity[]): Map<string, string> {
  const { entity, fields, idColumn, sample } = draft;
  const targets = new Targets(model, entityNamed(model, entity), APPLICATION);
  const keyFields = all.flatMap((other) => other.fields);
  const wanted = [...(idColumn ? [{ name: "id", column: idColumn, key: undefined }] : []), ...fields];
  return new Map(
    wanted.flatMap(({ column: { header, index }, name, key }): [string, string][] => {
      const keyName = key && keyFields.find(({ column }) => column === key)?.name;
      const found = targets.find(header);
      if (found?.field.name === name && (keyName === undefined || found.key?.name === keyName)) return [];
      // Shells differ in how such signs are quoted.
      const column = /["'`$!\\]/.test(header) ? `#${index + 1}` : columnName(sample.table.headers, index);
      return [[column, keyName ? `${name}.${keyName}` : name]];
    }),
  );
}

interface Drafting {
  readonly surroundings?: Surroundings;
  /** Writes the entities into a specification, and compiles it. */
  modelWith(entities: readonly DraftEntity[]): Model;
  withSource(file: string, work: (source: Source) => Promise<boolean>): Promise<boolean>;
}

/** Drafts entities again and again, until every sample's import goes through. */
export async function settleDraft(
  samples: readonly Sample[],
  { surroundings, modelWith, withSource }: Drafting,
): Promise<{ entities: DraftEntity[]; model: Model }> {
  const rehearsed = new Set<Sample>();
  for (;;) {
    const entities = draftEntities(samples, surroundings);
    const model = modelWith(entities);
    for (const draft of entities.filter(({ sample }) => !rehearsed.has(sample))) {
      const { sample } = draft;
      if (await withSource(sample.file, (source) => rehearse(model, draft, entities, source))) rehearsed.add(sample);
    }
    if (rehearsed.size === samples.length) return { entities, model };
  }
}

/** Opens the file for the import of one drafted entity. */
export function readerFor(
  model: Model,
  draft: DraftEntity,
  all: readonly DraftEntity[],
  source: Source,
): Promise<RowReader> {
  const options = { ...draft.sample.options, mapping: mappingFor(model, draft, all) };
  const entity = entityNamed(model, draft.entity);
  return openRowReader({ model, entity, caller: APPLICATION, source, options, limits: COMMAND_LINE_LIMITS });
}

/**
 * Reads the file as its import will, and changes the sample so that it gets further: by an option that answers what
 * the import asks, or by leaving a column text. Says whether it went through as it was, and refuses if nothing helps.
 */
async function rehearse(
  model: Model,
  draft: DraftEntity,
  all: readonly DraftEntity[],
  source: Source,
): Promise<boolean> {
  const { sample } = draft;
  const reader = await readerFor(model, draft, all, source);
  if (reader.table.isHeaderInDoubt) {
    sample.options = { ...sample.options, headerRow: reader.table.headerRow };
    return false;
  }
  reader.requireMatchedColumns();
  const firstFaults = new Map<string, ImportFault>();
  for await (const { submissions } of reader.batches()) {
    for (const fault of submissions.flatMap(({ faults }) => faults)) {
      const kind = JSON.stringify([fault.field, fault.remedy?.option]);
      if (!firstFaults.has(kind)) firstFaults.set(kind, fault);
    }
  }

  const faults = [...firstFaults.values()];
  const before = sample.options;
  for (const fault of faults) {
    const answer = answerTo(fault, sample.options, reader, draft);
    if (answer === undefined) continue;
    sample.options = { ...sample.options, ...answer.options };
    sample.notes.push(answer.note);
  }
  if (sample.options !== before) return false;
  const wereText = draft.fields.filter(({ type, column }) => column.staysText || type === column.profile.textType);
  for (const fault of faults) {
    const field = draft.fields.find(({ name }) => name === fault.field);
    if (field === undefined || wereText.includes(field)) throw new ImportRefused([fault]);
    if (field.column.staysText) continue;
    field.column.staysText = true;
    sample.notes.push(
      msg("draft.staysText", { column: fault.column ?? "", row: fault.row ?? 0, value: fault.value ?? "" }),
    );
  }
  return faults.length === 0;
}

function answerTo(
  { remedy, row = 0, value = "" }: ImportFault,
  given: FileOptions,
  reader: RowReader,
  { sample, currency }: DraftEntity,
): { options: FileOptions; note: Message } | undefined {
  const { option, values = [] } = remedy ?? {};
  if (option === "empty" && !values.some((text) => given.empty?.includes(text))) {
    return { options: { empty: [...(given.empty ?? []), ...values] }, note: msg("draft.empty", { value }) };
  }
  if (option === "shortRows") return { options: { shortRows: "fill" }, note: msg("draft.shortRows", { row }) };
  if (option === "yearsFrom" && !given.yearsFrom) {
    const years = { first: String(FIRST_YEAR), last: String(FIRST_YEAR + 99) };
    return { options: { yearsFrom: FIRST_YEAR }, note: msg("draft.years", years) };
  }
  if (option === "decimal" && !given.decimal) {
    return { options: { decimal: sample.decimal }, note: msg("draft.decimal", { way: sample.decimal }) };
  }
  if (option !== "dateOrder" || given.dateOrder) return undefined;
  const looksAmerican = currency === "USD" && sample.decimal === "point" && sample.table.grid.delimiter !== ";";
  const way: DateOrder = reader.dateOrder ?? (looksAmerican ? "mdy" : "dmy");
  return { options: { dateOrder: way }, note: msg("draft.dateOrder", { value, way }) };
}
