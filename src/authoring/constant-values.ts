import type { Model } from "../model/model.ts";
import { Page } from "./page.ts";
import { replaced } from "./replacements.ts";

/** The specification's text, with its own constants at the values that the other gives them. */
export function withConstantsOf(other: Model, model: Model): string {
  const [theirs, ours] = [new Page(other.source), new Page(model.source)];
  const changes = [...model.constants.values()].flatMap(({ name, line, builtIn }) => {
    const [span, value] = [ours.cell(line, "value"), theirs.cell(other.constants.get(name)?.line ?? 0, "value")];
    return span && value && !builtIn ? [{ span, text: theirs.source.slice(value) }] : [];
  });
  return replaced(model.source, changes);
}
