import { choiceFinder } from "../expr/cell-words.ts";
import type { Entity } from "./entity.ts";
import type { Field } from "./field.ts";
import type { Language } from "./language.ts";
import { entityNamed, fieldNamed } from "./lookup.ts";
import type { Model } from "./model.ts";
import { modelIn } from "./relabelling.ts";
import { choiceLabels, shownLabel } from "./shown-labels.ts";

/** Asks about a field of the original Model what a reader of the language is shown. */
const inLanguage =
  <Labels>(labelsOf: (model: Model, entity: Entity, field: Field) => Labels) =>
  (model: Model, language: Language, entity: Entity, field: Field): Labels => {
    const shown = modelIn(model, language);
    const owner = entityNamed(shown, entity.name);
    return labelsOf(shown, owner, fieldNamed(owner, field.name));
  };

export const fieldLabelIn = inLanguage(shownLabel);

export const choiceLabelsIn = inLanguage(choiceLabels);

/** It goes by every language in turn, and never by the caller's, so a file means the same whoever imports it. */
export function choiceFinderFor(model: Model, entity: Entity, field: Field): (text: string) => string | undefined {
  const finders = model.languages.map((language) => choiceFinder(choiceLabelsIn(model, language, entity, field)));
  return (text) => finders.reduce<string | undefined>((found, find) => found ?? find(text), undefined);
}
