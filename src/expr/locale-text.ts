import { formatDecimal } from "./decimal.ts";
import { labelOf } from "./label.ts";
import { dateText, instantText, type LocaleSettings, numberFormat, timeText, zoneName } from "./locale-formats.ts";
import { inShownOrder } from "./order.ts";
import type { Kind, Type, TypeOf } from "./type.ts";
import type { Value, ValueOf } from "./value.ts";
import { valueText } from "./value-types.ts";

type Write<T = Type, V = Value> = (value: V, type: T, settings: LocaleSettings) => string;

const plain: Write = (value, type, { timeZone }) => valueText(type, value, timeZone);

const WRITERS: { readonly [K in Kind]: Write<TypeOf<K>, ValueOf<K>> } = {
  text: plain,
  number: (units, type, settings) =>
    numberFormat(settings, type, type.display).format(formatDecimal(units, type.scale) as Intl.StringNumericLiteral),
  boolean: (truth, _, { yesOrNo }) => yesOrNo?.(truth) ?? String(truth),
  date: (day, _, settings) => dateText(settings, day),
  datetime: (instant, _, settings) => `${instantText(settings, instant)} ${zoneName(settings, instant)}`,
  time: (minute, _, settings) => timeText(settings, minute),
  duration: plain,
  elapsed: plain,
  choice: (name, _, { translateChoice }) => translateChoice?.(labelOf(name)) ?? labelOf(name),
  record: plain,
  file: plain,
  list: (items, type, settings) =>
    inShownOrder(type, items)
      .map((item) => localeText(type.item, item, settings))
      .join(", "),
  row: ({ members }, type, settings) =>
    type.members.map((member, at) => localeText(member.type, members[at] ?? null, settings)).join(" "),
  empty: plain,
  invalid: plain,
};

/** A value as `format` writes it. Empty gives `""`. */
export const localeText = (type: Type, value: Value, settings: LocaleSettings): string =>
  value === null ? "" : (WRITERS[type.kind] as Write)(value, type, settings);
