import { memoize } from "../../model/lookup.ts";
import type { Model } from "../../model/model.ts";
import type { RecordRef } from "../../model/scenario.ts";

const FIRST_NAMES = "ann bob cleo dan eve finn gus hana ivo jill kai lena milo nora omar pia".split(" ");

/** In an example, a person's or a record's name would hide these. */
const namesInUse = memoize(
  ({ entities, calls, constants, functions }: Model): ReadonlySet<string> =>
    new Set([
      ...[...entities.values()].flatMap(({ name, fields, states }) => [
        name,
        ...states.map((state) => state.name),
        ...[...fields.values()].flatMap(({ name, type }) => [name, ...(type.kind === "choice" ? type.options : [])]),
      ]),
      ...calls.keys(),
      ...constants.keys(),
      ...functions.keys(),
    ]),
);

function unused(model: Model, name: string): string {
  return namesInUse(model).has(name) ? unused(model, `${name}_0`) : name;
}

export const personName = (model: Model, id: number): string => unused(model, FIRST_NAMES[id - 1] ?? `person${id}`);

export const recordName = (model: Model, { entity, id }: RecordRef): string =>
  unused(model, `${entity.replace(/(?<=\p{Ll})(?=\p{Lu})/gu, "_").toLowerCase()}_${id}`);
