import type { Application } from "../../engine/context/application.ts";
import type { Caller } from "../../engine/context/caller.ts";
import { contextFor } from "../../engine/context/context.ts";
import { type Input, type InputObject, NumberText } from "../../expr/json.ts";
import { formatInstant, instantAt } from "../../expr/time.ts";
import type { Expr } from "../../expr/tree.ts";
import { entityOf, isImageFormat, type Type } from "../../expr/type.ts";
import { isList, type Value } from "../../expr/value.ts";
import { valueToJson } from "../../expr/value-types.ts";
import type { PayloadField } from "../../model/call.ts";
import type { Sending } from "../../model/examples.ts";
import type { Field } from "../../model/field.ts";
import { entityNamed } from "../../model/lookup.ts";
import { storeUpload } from "../files/uploads.ts";

/** What a `With` cell needs of the example that it stands in. */
interface Scope {
  readonly app: Application;
  value(expr: Expr, caller: Caller): Promise<Value>;
}

/** One grey pixel. */
const SAMPLE_PNG = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGM4AwAAzgDN1GaQsAAAAABJRU5ErkJggg==";

export const byName = (fields: readonly Field[]): Map<string, Field> =>
  new Map(fields.map((field) => [field.name, field]));

/** A `With` cell as the body that a client would send. */
export async function inputFrom(
  scope: Scope,
  caller: Caller,
  fields: ReadonlyMap<string, PayloadField>,
  values: readonly Sending[],
): Promise<InputObject> {
  const entries: [string, Input][] = [];
  for (const given of values) {
    const { name } = given;
    const field = fields.get(name);
    if ("parts" in given) {
      const inner = field?.members
        ? byName(field.members)
        : entityNamed(scope.app.model, field && entityOf(field.type)).fields;
      const parts: InputObject[] = [];
      for (const part of given.parts) parts.push(await inputFrom(scope, caller, inner, part));
      entries.push([name, parts]);
      continue;
    }
    const expr = given.value;
    const value = await scope.value(expr, caller);
    if (field?.type.kind === "file" && expr.type.kind === "text" && typeof value === "string") {
      entries.push([name, await sampleUpload(scope, caller, field, value)]);
    } else if (field?.type.kind === "datetime" && expr.type.kind === "date" && typeof value === "string") {
      entries.push([name, formatInstant(instantAt(value, 0, scope.app.model.options.timeZone))]);
    } else {
      const input = asInput(expr.type, value);
      entries.push([name, field?.type.kind === "list" && !isList(value) && value !== null ? [input] : input]);
    }
  }
  return Object.fromEntries(entries);
}

export function asInput(type: Type, value: Value): Input {
  const json = valueToJson(type, value);
  return type.kind === "number" && json !== null ? new NumberText(String(json)) : json;
}

async function sampleUpload(scope: Scope, caller: Caller, field: Field, name: string): Promise<string> {
  const upload = isImageFormat(field.format)
    ? { name, type: "image/png", bytes: Buffer.from(SAMPLE_PNG, "base64") }
    : { name, type: "text/plain", bytes: Buffer.from(`This stands in for ${name}.\n`) };
  return (await storeUpload(contextFor(scope.app, caller), upload)).id;
}
