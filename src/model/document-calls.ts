import { labelOf } from "../expr/label.ts";
import { THIS } from "../expr/tree.ts";
import { grantsFor, isGranted } from "./access.ts";
import type { DocumentCall } from "./call.ts";
import { templatesOf } from "./document.ts";
import { linksAskedBy } from "./links.ts";
import { entityNamed, fieldNamed, memoize } from "./lookup.ts";
import type { Model } from "./model.ts";

export const documentsOf = memoize((model: Model): readonly DocumentCall[] =>
  [...model.calls.values()].filter((call) => call.kind === "document"),
);

/** The names of the documents whose `Keep in` is that field. */
export const documentsKeptIn = (model: Model, entity: string, field: string): string[] =>
  documentsOf(model).flatMap((call) => (call.entity === entity && call.keepIn === field ? call.name : []));

/** The entity's documents, without those that these roles could have of no record at all. */
export function documentsFor(model: Model, roles: ReadonlySet<string>, entity: string | undefined): DocumentCall[] {
  const mayRead = (name: string): boolean => {
    const owner = entityNamed(model, entity);
    const isHeld = (): boolean =>
      linksAskedBy(model, roles, grantsFor(owner, roles, "read")).has(fieldNamed(owner, name));
    return isGranted(owner, roles, "read", name) || isHeld();
  };
  return documentsOf(model).filter((call) => call.entity === entity && alwaysShown(call).every(mayRead));
}

/** The record's own fields that stand outside every `{if}` and `{for}`, by themselves or at the start of a path. */
const alwaysShown = memoize((document: DocumentCall): string[] =>
  templatesOf(document).flatMap((part) => {
    const shown = part.kind === "code" ? part.content : part;
    let expr = shown.kind === "hole" ? shown.expr : undefined;
    while (expr?.kind === "field" && expr.of.kind === "field") expr = expr.of;
    return expr?.kind === "field" && expr.of.kind === "variable" && expr.of.name === THIS ? expr.name : [];
  }),
);

export const documentLabel = ({ name, label }: DocumentCall): string =>
  label ?? labelOf(name).replace(/\bpdf\b/i, "PDF");
