import { columnIn, gridOf, tableText, withCell, withColumn } from "../../authoring/grid.ts";
import { Page } from "../../authoring/page.ts";
import { replaced } from "../../authoring/replacements.ts";
import { blocksOf } from "../../compiler/markdown/blocks.ts";
import { isTable } from "../../compiler/markdown/section.ts";
import { closest } from "../../expr/suggest.ts";
import type { Span } from "../../expr/tree.ts";
import type { Model } from "../../model/model.ts";
import { Source, withLineFeeds } from "../../model/source.ts";
import { areSiblings, type Declaration, declarationsOf, declaring } from "./declarations.ts";

/** A choice that is not one word goes in quotes. */
export const spelt = (name: string): string => (/^\p{ID_Start}\p{ID_Continue}*$/u.test(name) ? name : `"${name}"`);

/** The text with `was former` on the declaration. A name that is taken up again is no former one any more. */
export function withFormerName(text: string, declaration: Declaration, former: string): string {
  return (declaration.kind === "field" ? inOptions : inBrackets)(withLineFeeds(text), declaration, former);
}

const itemsOf = (list: string): string[] =>
  (list.match(/(?:"[^"]*"|[^,])+/g) ?? []).map((item) => item.trim()).filter(Boolean);

function inOptions(text: string, { name, lines: [line] }: Declaration, former: string): string {
  const source = new Source(text);
  const table = blocksOf(source)
    .filter(isTable)
    .find(({ rows }) => rows.some((row) => row.line === line));
  if (table === undefined || table.flaw !== undefined) return text;
  const grid = withColumn(gridOf(source, table), "Options");
  const [row, column] = [table.rows.findIndex((one) => one.line === line) - 1, columnIn(grid, "Options")];
  const [, written = "", comment = ""] =
    /^(.*?)(\s*<!--(?:(?!-->).)*-->)?$/s.exec(grid.rows[row]?.[column] ?? "") ?? [];
  const options = itemsOf(written.replaceAll("`", "")).filter(
    (option) => option !== `was ${name}` && !/^\\?[-–—]$/.test(option),
  );
  // Where stored fields merge, the first `was` wins.
  const first = options.findIndex((option) => option.startsWith("was "));
  const cell = options.toSpliced(first < 0 ? options.length : first, 0, `was ${former}`).join(", ") + comment;
  return replaced(text, [{ span: table.span, text: tableText(withCell(grid, row, column, cell)) }]);
}

function inBrackets(text: string, declaration: Declaration, former: string): string {
  const page = new Page(text);
  const bracketsAfter = ({ end }: Span): Span => {
    const start = end + Number(text.charAt(end) === '"');
    const rest = text.slice(start, page.source.lineSpan(page.source.lineAt(start)).end);
    return { start, end: start + (/^(?:[`*]*(?:\s*\((?:"[^"]*"|[^()"])*\))+)?/.exec(rest)?.[0].length ?? 0) };
  };
  const all = declaring(page, declaration).map(bracketsAfter);
  const having = (pattern: RegExp): Span | undefined => all.find((span) => pattern.test(page.source.slice(span)));
  const span = having(/\bwas\s/) ?? having(/\(/) ?? all[0];
  if (span === undefined) return text;

  const [, marks = "", brackets = ""] = /^([`*]*)\s*(.*)$/s.exec(page.source.slice(span)) ?? [];
  const items = itemsOf(brackets.slice(1, -1).replace(/\)\s*\(/g, ","));
  const nameIn = (item: string): string => item.replace(/^was\s+/, "").replaceAll('"', "");
  const isFormer = (item: string): boolean => declaration.was?.includes(nameIn(item)) ?? false;
  const formers = [former, ...items.filter(isFormer).map(nameIn)].filter((name) => name !== declaration.name);
  const remarks = [...items.filter((item) => !isFormer(item)), `was ${formers.map(spelt).join(", ")}`];
  return replaced(text, [{ span, text: `${marks} (${remarks.join(", ")})` }]);
}

/** A name that is new, beside others that are gone without a `was`. */
export interface PossibleRename {
  readonly declaration: Declaration;
  /** The likeliest first. */
  readonly gone: readonly string[];
}

/** What may have been renamed by hand since an earlier version. */
export function possibleRenames(earlier: Model, model: Model): PossibleRename[] {
  const stored = (of: Model): Declaration[] => declarationsOf(of).filter(({ was, builtIn }) => was && !builtIn);
  const [before, now] = [stored(earlier).map((old) => inPresentOwner(old, model)), stored(model)];
  const keysOf = ({ kind, entity, field }: Declaration, names: readonly string[]): string[] =>
    names.map((name) => JSON.stringify([kind, entity, field, name]));
  const namesOf = (one: Declaration): string[] => keysOf(one, [one.name, ...(one.was ?? [])]);
  const [known, kept] = [new Set(before.flatMap((old) => keysOf(old, [old.name]))), new Set(now.flatMap(namesOf))];
  const missing = before.filter((old) => !keysOf(old, [old.name]).some((key) => kept.has(key)));
  return now
    .filter((declaration) => !namesOf(declaration).some((key) => known.has(key)))
    .flatMap((declaration) => {
      const gone = missing.filter((old) => areSiblings(old, declaration)).map(({ name }) => name);
      const likeliest = closest(declaration.name, gone) ?? gone[0];
      return likeliest === undefined ? [] : [{ declaration, gone: [...new Set([likeliest, ...gone])] }];
    });
}

/** What has been renamed or removed since an earlier version. What went with its entity or field is left out. */
export function goneSince(earlier: Model, model: Model): Declaration[] {
  const keyOf = ({ kind, entity, field, name }: Declaration): string => JSON.stringify([kind, entity, field, name]);
  const present = new Set(declarationsOf(model).map(keyOf));
  const hasOwner = ({ entity, field }: Declaration): boolean => {
    if (entity === undefined || entity === model.application.name) return true;
    const owner = model.entities.get(entity);
    return field === undefined ? owner !== undefined : !!owner?.fields.has(field);
  };
  return declarationsOf(earlier)
    .map((old) => inPresentOwner(old, model))
    .filter((old) => !old.builtIn && hasOwner(old) && !present.has(keyOf(old)));
}

/** Its entity and field may have been renamed too. */
function inPresentOwner(old: Declaration, { entities }: Model): Declaration {
  const heirOf = <Item extends { readonly was: readonly string[] }>(items: ReadonlyMap<string, Item>, name = "") =>
    items.get(name) ?? [...items.values()].find(({ was }) => was.includes(name));
  const entity = heirOf(entities, old.entity);
  const field = entity && heirOf(entity.fields, old.field);
  return { ...old, entity: entity?.name ?? old.entity, field: field?.name ?? old.field };
}
