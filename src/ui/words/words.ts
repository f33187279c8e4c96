import type { Formatters } from "intl-messageformat";
import type { INTERFACE } from "../../messages/interface.ts";
import type { ParamsOf } from "../../messages/message.ts";
import { listText, type Pattern, type Sentence, sentenceOf } from "../../messages/sentence.ts";
import type { WordsFile } from "../../protocol/words.ts";

/** Several texts are alternatives: `a, b or c`. */
type Value = string | number | readonly string[];

type Worded<Source> = Source extends string
  ? unknown extends ParamsOf<Source, Value>
    ? string
    : (values: ParamsOf<Source, Value>) => string
  : { readonly [Name in keyof Source]: Worded<Source[Name]> };

/** A sentence with holes is a function of them: `words.list.count({ count })`. */
export type Words = Worded<typeof INTERFACE>;

type Filler = (values: Readonly<Record<string, Value>>) => string;

interface Group {
  [name: string]: Group | Filler | string;
}

function fillerOf(pattern: Pattern, locale: string, formatters: Formatters): Filler {
  let sentence: Sentence | undefined;
  const argumentOf = (value: Value) => (typeof value === "object" ? listText(value, "disjunction", locale) : value);
  return (values) => {
    sentence ??= sentenceOf(pattern, locale, formatters);
    return sentence(Object.fromEntries(Object.entries(values).map(([name, value]) => [name, argumentOf(value)])));
  };
}

/** Numbers are written as `numberLocale` has them, like all others on the screen. */
export function wordsOf({ sentences }: WordsFile, numberLocale: string): Words {
  const root: Group = {};
  for (const [locale, patterns] of Object.entries(sentences)) {
    const formatters: Formatters = {
      getNumberFormat: (_, options) => new Intl.NumberFormat(numberLocale, options as Intl.NumberFormatOptions),
      getDateTimeFormat: (_, options) => new Intl.DateTimeFormat(numberLocale, options),
      getPluralRules: (_, options) => new Intl.PluralRules(locale, options),
    };
    for (const [id, pattern] of Object.entries(patterns)) {
      const path = id.split(".");
      let group = root;
      for (const name of path.slice(0, -1)) {
        group[name] ??= {};
        group = group[name] as Group;
      }
      group[path.at(-1) ?? id] = typeof pattern === "string" ? pattern : fillerOf(pattern, locale, formatters);
    }
  }
  return root.ui as unknown as Words;
}
