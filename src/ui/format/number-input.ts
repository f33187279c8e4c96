/**
 * The digits of a number as someone typed it, written as the API takes them; nothing if it is no number.
 * A separator counts as one of thousands only where it could be one, so `1.5` is one and a half in German too.
 */
export function parseNumber(text: string, decimalSeparator: string): string | undefined {
  const compact = text
    .replace(/[\s'’]/g, "")
    .replace("−", "-")
    .replace(/^\+/, "");
  const grouped =
    decimalSeparator === "," ? /^-?[1-9]\d{0,2}(\.\d{3})+(,\d*)?$/ : /^-?[1-9]\d{0,2}(,\d{2,3})*,\d{3}(\.\d*)?$/;
  const ungrouped = grouped.test(compact) ? compact.replaceAll(decimalSeparator === "," ? "." : ",", "") : compact;
  const [, sign, whole, fraction] = /^(-?)(\d*)(?:\.(\d*))?$/.exec(ungrouped.replace(decimalSeparator, ".")) ?? [];
  if (!whole && !fraction) return undefined;
  return `${sign}${whole?.replace(/^0+(?=\d)/, "") || "0"}${fraction ? `.${fraction}` : ""}`;
}

/** The API's digits, as they stand in an input. */
export const editableNumber = (digits: string, decimalSeparator: string): string =>
  digits.replace(".", decimalSeparator);
