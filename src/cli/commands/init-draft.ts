import { parse } from "node:path";
import { compile } from "../../compiler/compile.ts";
import { type DraftEntity, specificationOf } from "../../features/import/draft/draft.ts";
import { mappingFor, settleDraft } from "../../features/import/draft/rehearsal.ts";
import { type Sample, samplesIn } from "../../features/import/draft/sample.ts";
import type { Source } from "../../features/import/formats/source.ts";
import { ImportRefused } from "../../features/import/input/faults.ts";
import type { FileOptions } from "../../features/import/input/options.ts";
import { CommandFailure } from "../../host/failure.ts";
import { formatMessage } from "../../messages/format.ts";
import type { Model } from "../../model/model.ts";
import { asArgument, describeRefusal, describeTable, flagOf, withDataFile } from "../shared/data-file.ts";

export interface Draft {
  readonly text: string;
  readonly commands: readonly string[];
  /** How each file was read. */
  readonly readings: readonly string[];
  readonly notes: readonly string[];
}

/** A specification for these files, and the commands that import them once it is saved as `spec`. */
export async function draftFrom(paths: readonly string[], spec: string, options: FileOptions): Promise<Draft> {
  const samples: Sample[] = [];
  for (const path of paths) {
    samples.push(...(await reading(path, (source) => samplesIn(path, parse(path).name, source, options))));
  }
  const [only, another] = paths;
  const title = parse(only !== undefined && another === undefined ? only : spec).name;
  const { entities, model } = await settleDraft(samples, {
    modelWith: (drafted) => modelOf(specificationOf(title, drafted)),
    withSource: reading,
  });
  const notesOf = ({ notes }: Sample): string[] => notes.map((note) => formatMessage(note));
  return {
    text: model.source,
    commands: entities.map((entity) => importCommand(model, spec, entity, entities)),
    readings: samples.map((sample) => [describeTable(sample.file, sample.table), ...notesOf(sample)].join("\n")),
    notes: samples.flatMap((sample) => notesOf(sample).map((note) => `${sample.file}: ${note}`)),
  };
}

async function reading<Result>(path: string, work: (source: Source) => Promise<Result>): Promise<Result> {
  try {
    return await withDataFile(path, work);
  } catch (error) {
    throw error instanceof ImportRefused ? new CommandFailure(describeRefusal(path, error)) : error;
  }
}

function modelOf(text: string): Model {
  const compilation = compile(text);
  if (compilation.ok) return compilation.model;
  const cause = compilation.diagnostics.find(({ severity }) => severity === "error")?.message;
  throw new CommandFailure(`The headers give no valid specification: ${cause}.`);
}

function importCommand(model: Model, spec: string, draft: DraftEntity, all: readonly DraftEntity[]): string {
  const { file, options } = draft.sample;
  const flags = Object.entries(options).flatMap(([option, given]: [string, unknown]) =>
    [given ?? []].flat().flatMap((value) => [flagOf(option), value === "\t" ? "tab" : String(value)]),
  );
  const mappings = [...mappingFor(model, draft, all)].flatMap(([column, target]) => ["--map", `${column}=${target}`]);
  return ["ninefold", "import", spec, draft.entity, file, ...flags, ...mappings].map(asArgument).join(" ");
}
