import { evaluate, holds } from "../../expr/evaluate.ts";
import { type LocaleSettings, unitText } from "../../expr/locale-formats.ts";
import { localeText } from "../../expr/locale-text.ts";
import type { Expr } from "../../expr/tree.ts";
import { itemType, type Type } from "../../expr/type.ts";
import { itemsOf, type Value } from "../../expr/value.ts";
import { valueText } from "../../expr/value-types.ts";
import type { Variables, World } from "../../expr/world.ts";
import { baseOf } from "../../messages/language.ts";
import type { Mark, Symbology, Template } from "../../model/template.ts";

/** A template with its holes evaluated, but not yet written as text. Secrets and the link are still only named. */
export type Filled =
  | { readonly kind: "text"; readonly text: string }
  | { readonly kind: "value"; readonly type: Type; readonly value: Value; readonly expr: Expr }
  | { readonly kind: "setting"; readonly name: string; readonly secret: boolean }
  | { readonly kind: "link" }
  | { readonly kind: "code"; readonly symbology: Symbology; readonly content: readonly Filled[] }
  | Mark;

/** `onRound` is awaited before each round of a loop, and may throw to end a template that has grown too long. */
export async function fill(
  template: Template,
  world: World,
  variables: Variables,
  onRound?: () => Promise<void> | undefined,
): Promise<Filled[]> {
  const filled: Filled[] = [];
  async function add(parts: Template, names: Variables): Promise<void> {
    for (const part of parts) {
      if (part.kind === "repeat") {
        for (const item of itemsOf(await evaluate(part.items, world, names))) {
          await onRound?.();
          await add(part.body, new Map(names).set(part.variable, item));
        }
      } else if (part.kind === "if")
        await add((await holds(part.condition, world, names)) ? part.body : part.otherwise, names);
      else if (part.kind === "code") filled.push({ ...part, content: await fill([part.content], world, names) });
      else if (part.kind !== "hole") filled.push(part);
      else if (part.expr.kind === "setting")
        filled.push({ kind: "setting", name: part.expr.name, secret: part.expr.secret });
      else
        filled.push({
          kind: "value",
          expr: part.expr,
          type: part.expr.type,
          value: await evaluate(part.expr, world, names),
        });
    }
  }
  await add(template, variables);
  return filled;
}

export type Writer = (type: Type, value: Value, settings: LocaleSettings) => string;

/** As in an expression's text. */
export const plainly: Writer = (type, value, { timeZone }) => valueText(type, value, timeZone);

/** The expression language spells a duration in English. */
const withUnitsOf = ({ language = "en" }: LocaleSettings, duration: string): string =>
  baseOf(language) === "en"
    ? duration
    : duration.replace(/(\d+) (minute|hour|day|week|month|year)s?/g, (_, count: string, unit: string) =>
        unitText(language, Number(count), unit),
      );

/** A number that is not money may be a year or an id, so it is grouped only where the author asks for `format`. */
export const forPeople: Writer = (type, value, settings) => {
  if (type.kind === "duration") return withUnitsOf(settings, plainly(type, value, settings));
  const item = itemType(type);
  const isBare = item.kind === "number" && item.style !== "money" && item.display === undefined;
  if (!isBare) return localeText(type, value, settings);
  // `format` follows `LOCALE`, so it is no way to give other readers their decimal mark.
  const isMarked = settings.isForeign && type.kind === "number";
  return isMarked ? localeText({ ...type, display: "plain" }, value, settings) : plainly(type, value, settings);
};

/** For places that can hold neither a secret nor a link: serials and error messages. */
const fillingWith =
  (write: Writer) =>
  async (template: Template, world: World, variables: Variables, settings: LocaleSettings): Promise<string> => {
    const textOf = (part: Filled): string => {
      if (part.kind === "text") return part.text;
      if (part.kind === "value") return write(part.type, part.value, settings);
      return part.kind === "setting" && !part.secret ? (world.setting(part.name) ?? "") : "";
    };
    return (await fill(template, world, variables)).map(textOf).join("");
  };

export const fillPlain = fillingWith(plainly);
export const fillForPeople = fillingWith(forPeople);
