import { parse } from "node:path";
import { compile } from "../compiler/compile.ts";
import { entityNamed } from "../model/lookup.ts";
import type { Model } from "../model/model.ts";
import { APPLICATION } from "../runtime/caller.ts";
import { Targets } from "../runtime/import/columns.ts";
import {
  type DraftEntity,
  draftEntities,
  type Sample,
  samplesIn,
  specificationOf,
} from "../runtime/import/draft/draft.ts";
import { ImportRefused } from "../runtime/import/faults.ts";
import { asArgument, describeRefusal, withDataFile } from "./data-file.ts";
import { CommandFailure } from "./failure.ts";

/** A specification for these files, and the commands that import them once it is saved as `spec`. */
export async function draftFrom(paths: readonly string[], spec: string): Promise<{ text: string; commands: string[] }> {
  const samples: Sample[] = [];
  for (const path of paths) {
    try {
      samples.push(...(await withDataFile(path, (source) => samplesIn(path, parse(path).name, source))));
    } catch (error) {
      if (!(error instanceof ImportRefused)) throw error;
      // The options of `import` are not there to be suggested.
      const faults = error.faults.map((fault) => ({ ...fault, remedy: undefined }));
      throw new CommandFailure(describeRefusal(path, new ImportRefused(faults)));
    }
  }
  const entities = draftEntities(samples);
  const [only, another] = paths;
  const text = specificationOf(parse(only !== undefined && another === undefined ? only : spec).name, entities);
  const compilation = compile(text);
  if (!compilation.ok) {
    const cause = compilation.diagnostics.find(({ severity }) => severity === "error")?.message;
    throw new CommandFailure(`The headers give no valid specification: ${cause}.`);
  }
  return { text, commands: entities.map((entity) => importCommand(compilation.model, spec, entity)) };
}

function importCommand(model: Model, spec: string, { entity, file, sheet, fields }: DraftEntity): string {
  const targets = new Targets(model, entityNamed(model, entity), APPLICATION);
  const unmatched = fields.filter(({ header, name }) => targets.find(header)?.field.name !== name);
  const options = [
    ...(sheet === undefined ? [] : ["--sheet", sheet]),
    ...unmatched.flatMap(({ header, name }) => ["--map", `${header}=${name}`]),
  ];
  return ["ninefold", "import", spec, entity, file, ...options].map(asArgument).join(" ");
}
