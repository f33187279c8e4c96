import { Growth } from "../authoring/growth.ts";
import { CommandFailure } from "../host/failure.ts";
import { compileFile } from "../host/specification.ts";
import type { Model } from "../model/model.ts";

/** The text with an entity that has one field. `purchase order` gives `PurchaseOrder`. */
export function withNewEntity(text: string, path: string, typed: string): string {
  const words = typed.normalize("NFC").match(/[\p{L}\p{N}\p{M}]+/gu) ?? [];
  const name = words.map((word) => word.replace(/^./u, (first) => first.toUpperCase())).join("");
  if (!/^\p{L}/u.test(name)) throw new CommandFailure("The name of an entity starts with a letter.");
  const growth = new Growth(modelOf(text, path, "The specification has an error"));
  if (growth.unusedTitle(name) !== name) throw new CommandFailure(`An entity or a role is or was called ${name}.`);
  growth.addEntity(name, [{ Field: "name", Type: "text", Options: "required" }]);
  return modelOf(growth.text, path, `${name} cannot be added`).source;
}

export function modelOf(text: string, path: string, otherwise: string): Model {
  const compilation = compileFile(text, path);
  if (compilation.ok) return compilation.model;
  throw new CommandFailure(
    `${otherwise}: ${compilation.diagnostics.find(({ severity }) => severity === "error")?.message}.`,
  );
}
